//! The words that the reader gives a meaning to.
//!
//! Each list names what is allowed. A word that is on none, in whatever language, proves nothing,
//! and the reply that depends on it is refused.

/// Words with a space between each two.
#[derive(Clone, Copy)]
pub(super) struct Words(&'static str);

impl Words {
    /// Whether `word` is one of them, in any case.
    pub(super) fn has(self, word: &str) -> bool {
        let lower = || word.chars().flat_map(char::to_lowercase);
        self.0.split(' ').any(|known| {
            if word.is_ascii() {
                known.eq_ignore_ascii_case(word)
            } else {
                known.chars().eq(lower())
            }
        })
    }
}

pub(super) const NULL: Words = Words("null none nil undefined");
pub(super) const TRUE: Words = Words("true yes");
pub(super) const FALSE: Words = Words("false no");

/// The names of types, in schemas and in the notation of prompts.
pub(super) const TYPES: Words =
    Words("any array bool boolean float int integer number object str string");
/// What else a description of a type may hold.
pub(super) const TYPE_PARTS: Words =
    Words("null option optional list vec u8 u16 u32 u64 usize i32 i64 f32 f64");
/// The keys of an echoed JSON Schema.
pub(super) const KEYWORDS: Words = Words(
    "$defs $id $ref $schema additionalproperties anyof definitions description enum format items \
     maximum maxitems minimum minitems oneof properties required title type",
);

/// What names the answer, in a label or as a wrapper's key.
pub(super) const ANSWERS: Words = Words(
    "answer category class classification count label output response result sentiment total \
     value verdict antwort ergebnis réponse résultat respuesta resultado resposta risposta \
     risultato antwoord odpowiedź wynik ответ результат 答案 结果 結果 答え 回答 最终答案 정답 답 결과",
);
/// What may go with it in a label: `So the final answer is`.
pub(super) const FILLERS: Words = Words(
    "the my final correct overall so thus therefore hence your for was zum par por die das la le el o a finale endgültige",
);
/// What may end a label, as a colon does.
pub(super) const COPULAS: Words = Words("is ist lautet est es é è 是 为 は");
/// What else a wrapper may hold the answer under.
pub(super) const COLLECTIONS: Words = Words(
    "answers array categories content data entities entries items json keywords labels list names \
     numbers people properties records results rows scores strings tags values words",
);
/// What else the name of an element around the answer may be made of: `<tool_call>`.
pub(super) const ELEMENTS: Words = Words("call code extracted final function pre solution tool");
/// What a wrapper may say about the answer, in text beside it.
pub(super) const EXPLANATIONS: Words = Words("explanation rationale reasoning thought thoughts");
/// What labels a copy of something that the model was sent.
pub(super) const COPIES: Words = Words(
    "example given input original beispiel eingabe entrée exemple ejemplo entrada ввод пример \
     输入 示例 入力 例",
);
