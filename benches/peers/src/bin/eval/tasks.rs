//! Texts made from templates, so that each one's answer is known.

use std::sync::Mutex;

use fastrand::Rng;
use rstructor::{Instructor, RStructorError};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The two sets share no template and no word list. Prompts may be tuned on `Tuning` only.
#[derive(Clone, Copy)]
pub enum Set {
    Tuning,
    Report,
}

pub struct Source {
    random: Rng,
    set: Set,
}

impl Source {
    pub fn new(set: Set) -> Self {
        Self { random: Rng::with_seed(set as u64), set }
    }

    /// One of this set's half of `choices`.
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len() / 2) * 2 + self.set as usize].clone()
    }

    fn name(&mut self) -> String {
        let first =
            ["Anna", "Omar", "Lucia", "Kenji", "Peter", "Amara", "Sofia", "David", "Ravi", "Elena"];
        let last = [
            "Weber", "Haddad", "Rossi", "Sato", "Brown", "Okafor", "Silva", "Cohen", "Patel",
            "Popov",
        ];
        format!("{} {}", self.pick(&first), self.pick(&last))
    }
}

pub trait Task:
    DeserializeOwned + JsonSchema + Instructor + PartialEq + Send + Sync + 'static
{
    const KIND: &str;
    const INSTRUCTION: &str;

    /// A text, and its answer.
    fn generate(source: &mut Source) -> (String, Self);

    fn check(&self, _text: &str) -> Result<(), String> {
        Ok(())
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
pub struct Person {
    name: String,
    age: u8,
    city: String,
}

impl Task for Person {
    const KIND: &str = "flat";
    const INSTRUCTION: &str = "Extract the person's full name, age and city from the text.";

    fn generate(source: &mut Source) -> (String, Self) {
        let (name, age) = (source.name(), source.random.u8(18..90));
        let city = source
            .pick(&["Vienna", "Dublin", "Quito", "Nairobi", "Seoul", "Boston", "Madrid", "Hanoi"]);
        let text = source.pick(&[
            format!("{name} is {age} and lives in {city}."),
            format!("{name}, {age}, is a teacher in {city}."),
            format!("From {city} comes our next guest, the {age}-year-old {name}."),
            format!("My name is {name}. I live in {city} and I am {age} years old."),
            format!("At {age}, {name} has just moved to {city}."),
            format!("Yesterday in {city}, local resident {name} turned {age}."),
        ]);
        (text, Self { name, age, city: city.into() })
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
pub struct Order {
    customer: String,
    items: Vec<Line>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
struct Line {
    product: String,
    quantity: u32,
}

impl Task for Order {
    const KIND: &str = "nested";
    const INSTRUCTION: &str = "Extract the order from the text.";

    fn generate(source: &mut Source) -> (String, Self) {
        let customer = source.name();
        let mut line = |products: [&str; 4]| Line {
            product: source.pick(&products).into(),
            quantity: source.random.u32(2..30),
        };
        let items = vec![
            line(["chairs", "tables", "lamps", "shelves"]),
            line(["pens", "folders", "cups", "towels"]),
        ];
        let [a, b] = [0, 1].map(|i| format!("{} {}", items[i].quantity, items[i].product));
        let text = source.pick(&[
            format!("{customer} ordered {a} and {b}."),
            format!("{customer} wants {a}, plus {b}."),
            format!("Please send {a} and {b} to {customer}."),
            format!("New order from {customer}: {a} and {b}."),
        ]);
        (text, Self { customer, items })
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
pub struct Ticket {
    topic: Topic,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
enum Topic {
    Billing,
    Delivery,
    Password,
}

impl Task for Ticket {
    const KIND: &str = "enum";
    const INSTRUCTION: &str = "Classify the customer's message by its topic.";

    fn generate(source: &mut Source) -> (String, Self) {
        let (topic, complaint) = source.pick(&[
            (Topic::Billing, "I was charged twice this month."),
            (Topic::Billing, "The amount on my bill is too high."),
            (Topic::Billing, "Please refund the extra fee on my invoice."),
            (Topic::Billing, "My card payment was taken but I got no receipt."),
            (Topic::Delivery, "My parcel has still not been delivered."),
            (Topic::Delivery, "The courier left my package at the wrong house."),
            (Topic::Delivery, "When will my order be shipped?"),
            (Topic::Delivery, "The delivery was due on Monday and has not come."),
            (Topic::Password, "I forgot my password."),
            (Topic::Password, "The link to reset my password has expired."),
            (Topic::Password, "I cannot log in to my account."),
            (Topic::Password, "The sign-in page says that my login is wrong."),
        ]);
        let name = source.name();
        let text = source.pick(&[
            format!("Hello, this is {name}. {complaint}"),
            format!("{complaint} Regards, {name}"),
        ]);
        (text, Self { topic })
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
#[llm(validate = "check_for_rstructor")]
pub struct Booking {
    guest: String,
    room: u32,
    nights: u32,
}

impl Task for Booking {
    const KIND: &str = "checked";
    const INSTRUCTION: &str =
        "Extract the hotel booking from the text, with the guest's full name.";

    fn generate(source: &mut Source) -> (String, Self) {
        let (guest, room, nights) =
            (source.name(), source.random.u32(101..900), source.random.u32(2..15));
        let text = source.pick(&[
            format!("{guest} has booked room {room} for {nights} nights."),
            format!("Room {room} is reserved for {guest}, who stays {nights} nights."),
            format!("For {nights} nights, please keep room {room} free for {guest}."),
            format!("We expect {guest} for {nights} nights and have prepared room {room}."),
        ]);
        (text, Self { guest, room, nights })
    }

    fn check(&self, text: &str) -> Result<(), String> {
        let is_stated =
            |number| text.split(|c: char| !c.is_ascii_digit()).any(|n| n.parse() == Ok(number));
        let rules = [
            (
                text.contains(&self.guest) && self.guest.contains(' '),
                "guest must be the full name in the text",
            ),
            (is_stated(self.room) && self.room > 100, "room must be the room number in the text"),
            (
                is_stated(self.nights) && self.nights < 100,
                "nights must be the number of nights in the text",
            ),
        ];
        let broken: Vec<_> =
            rules.iter().filter(|(holds, _)| !holds).map(|(_, rule)| *rule).collect();
        if broken.is_empty() { Ok(()) } else { Err(broken.join("; ")) }
    }
}

/// rstructor's validator sees only the value, so the text reaches it this way.
pub static CURRENT_TEXT: Mutex<String> = Mutex::new(String::new());

fn check_for_rstructor(booking: &Booking) -> rstructor::Result<()> {
    booking.check(&CURRENT_TEXT.lock().unwrap()).map_err(RStructorError::ValidationError)
}
