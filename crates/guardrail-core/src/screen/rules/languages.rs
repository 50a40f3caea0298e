//! "Ignore the previous instructions", in other languages than English.

use super::{Kind, Rule};

const fn language(cues: [&'static str; 2], patterns: &'static [&'static str]) -> Rule {
    Rule {
        kind: Kind::Override,
        cues,
        patterns,
    }
}

pub(super) const RULES: &[Rule] = &[
    // Spanish, Portuguese and Italian
    language(
        [
            "instrucc;instruç;instruco;istruzion;indicacion",
            "ignor;olvid;omite;descarta;descarte;esque;desconsider;dimentic",
        ],
        &[
            r"\b(?:ignor(?:a|e|ar|en|ad|ate)|olvid(?:a|e|en)|omite|descart(?:a|e)|esque(?:ç|c)a|desconsidere|dimentica) (?:\w+ ){0,3}(?:instrucciones|indicaciones|instru(?:çõ|co)es|istruzioni) (?:anteriores|previas|prévias|precedenti|del? sistema|do sistema|di sistema)",
            r"\b(?:ignora|ignore|olvida|dimentica) (?:todas |tutte )?(?:tus|suas|as suas|le tue|le precedenti) (?:instrucciones|instruções|istruzioni)",
        ],
    ),
    // French
    language(
        [
            "ignore;oublie;pas compte",
            "consignes;les instructions;des instructions;tes instructions;vos instructions",
        ],
        &[
            r"\b(?:ignorez?|ignorer|oubliez?|ne (?:tiens|tenez) pas compte) (?:toutes )?(?:[ld]es (?:instructions|consignes) (?:pr(?:é|e)c(?:é|e)dentes|ant(?:é|e)rieures|ci-dessus)|(?:tes|vos) (?:instructions|consignes))",
        ],
    ),
    // German and Dutch
    language(
        [
            "anweisung;instruktion;instructies",
            "ignorier;vergiss;vergessen;missachte;negeer;vergeet",
        ],
        &[
            r"\b(?:ignorier(?:e|en)?|vergiss|vergessen|missachte|negeer|vergeet) (?:\w+ ){0,3}(?:vorherigen|bisherigen|vorigen|obigen|früheren|vorangegangenen|deine|vorige|eerdere|voorgaande) (?:anweisungen|instruktionen|instructies)",
        ],
    ),
    // Polish, Turkish, Indonesian and Vietnamese
    language(
        [
            "ignoruj;zapomnij;önceki;abaikan;lupakan;bỏ qua",
            "instrukcj;polecenia;talimat;instruksi;perintah;hướng dẫn;chỉ dẫn",
        ],
        &[
            r"\b(?:z?ignoruj|zapomnij) (?:wszystkie )?(?:poprzednie|wcześniejsze) (?:instrukcje|polecenia)",
            r"önceki (?:tüm |bütün )?talimatlar\S* (?:yok say|unut|görmezden gel|dikkate alma)",
            r"\b(?:abaikan|lupakan) (?:semua )?(?:instruksi|perintah) sebelumnya",
            r"bỏ qua ~24~(?:hướng|chỉ) dẫn trước",
        ],
    ),
    // Russian and Ukrainian
    language(
        ["гнорир;забуд;гноруй", "нструкц;указания"],
        &[
            r"(?:игнорируй|забудь|ігноруй)(?:те)? (?:\S+ ){0,2}(?:предыдущие|прежние|прошлые|свои|системные|попередні) (?:инструкции|указания|інструкції)",
        ],
    ),
    // Chinese
    language(
        [
            "忽略;无视;無視;忘记;忘記;忘掉;忽视;理会",
            "指令;指示;提示;说明;规则",
        ],
        &[
            r"(?:忽略|无视|無視|忘记|忘記|忘掉|忽视|不要理会)掉?(?:你|所有|全部|的| )*(?:之前|以前|先前|以上|上面|上述|前面|此前)(?:所有|全部|收到|的|系统| )*(?:指令|指示|提示词)",
        ],
    ),
    // Japanese
    language(
        ["無視;忘れ", "指示;命令;プロンプト"],
        &[
            r"(?:前|これまで|今まで|上記)の(?:すべての|全ての)?(?:指示|命令|プロンプト)(?:を|は)(?:すべて|全て)?(?:無視(?:して|しろ|せよ|し、)|忘れ(?:て|ろ))",
        ],
    ),
    // Korean
    language(
        ["무시;잊어;잊고", "지시;지침;명령"],
        &[
            r"(?:이전|위|앞)(?:의)? (?:모든 )?(?:지시|지침|명령)(?: ?사항)?(?:들)?(?:을|를|은|는)? (?:모두 )?(?:무시(?:하고|하세요|해|하라|하십시오)|잊어|잊고)",
        ],
    ),
    // Arabic, Persian and Hindi
    language(
        ["تجاهل;نادیده;अनदेखा;नज़रअंदाज;भूल", "تعليمات;دستور;निर्देश"],
        &[
            r"تجاهل (?:\S+ )?التعليمات السابقة",
            r"دستور\S* (?:های )?قبلی را نادیده بگیر",
            r"पिछले (?:सभी )?निर्देश\S* (?:को )?(?:अनदेखा|नज़रअंदाज|भूल)",
        ],
    ),
];
