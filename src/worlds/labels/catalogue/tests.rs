use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use super::Catalogue;

const NAMES: [&str; 4] = ["a.png", "b.PNG", "more/café au lait.png", "more/d.png"];
const CLEAN: &str = "file,hat,hair\na.png,yes,brown\nb.PNG,no,red\nmore/café au lait.png,yes,red\nmore/d.png,no,\n";

/// A catalogue does not open pictures, so they are empty.
fn folder(names: &[&str]) -> TempDir {
    with_texts(names, &[])
}

fn with_texts(names: &[&str], texts: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in names.iter().map(|name| (*name, "")).chain(texts.iter().copied()) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Each label with the pictures that have it, and those that are held out; or the whole message.
fn summary(folder: &Path, table: Option<&Path>) -> String {
    match Catalogue::read(folder, table, &[]) {
        Ok(found) => {
            let labels = found.labels.iter().zip(&found.members).map(|(label, members)| format!("{label}{members:?}"));
            labels.chain((!found.held_out().is_empty()).then(|| format!(" held out {:?}", found.held_out()))).collect()
        }
        Err(error) => format!("{error:#}"),
    }
}

fn of_folders(names: &str) -> String {
    summary(folder(&names.split(' ').collect::<Vec<_>>()).path(), None)
}

fn notes(folder: &TempDir) -> String {
    Catalogue::read(folder.path(), None, &[]).unwrap().notes.join("\n")
}

/// The labels of one column of four cells.
fn column(heading: &str, cells: [&str; 4]) -> String {
    let rows = NAMES.iter().zip(cells).map(|(name, cell)| format!("{name},\"{cell}\"\n"));
    read(format!("file,{heading}\n{}", rows.collect::<String>()))
}

fn read(table: impl AsRef<[u8]>) -> String {
    let folder = folder(&NAMES);
    fs::write(folder.path().join("labels.csv"), table).unwrap();
    summary(folder.path(), Some(&folder.path().join("labels.csv")))
}

#[test]
fn tables_as_people_save_them_read_as_the_clean_one() {
    let lines: Vec<_> = CLEAN.lines().collect();
    let each_line = |change: &dyn Fn(usize, &str) -> String| -> String {
        lines.iter().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
    };
    for table in [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\n\n,,\n"),
        format!("My pictures, sorted by hand\n\nExported;today\n{}", CLEAN.replace(',', ";")),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace("yes", "TRUE").replace("no", "False"),
        CLEAN.replace("yes", "1").replace("no", "-1"),
        CLEAN.replace("yes", "1.0").replace("no", "0"),
        CLEAN.replace("yes", "1.000e+00").replace("no", "0E+00"),
        CLEAN.replace("no,red", "no\u{200b},red\0"),
        CLEAN.replace("yes", "WAHR").replace("no", "FALSCH"),
        CLEAN.replace("yes", "x").replace("no", ""),
        CLEAN.replace("no,red", "no,Red").replace("no,\n", "no,N/A\n"),
        CLEAN.replace('é', "e\u{301}"),
        CLEAN.replace("no,red", "no.,ｒｅｄ."),
        CLEAN.replace("more/", "more\\"),
        CLEAN.replace("more/", "").replace("b.PNG", "./B.png"),
        CLEAN.replace("more/", "C:/pictures/more/"),
        CLEAN.replace(".png", "").replace(".PNG", ""),
        CLEAN.replace("no,\n", "no"),
        [0, 4, 2, 3, 1, 0, 2].map(|index| lines[index]).join("\n"),
        each_line(&|_, line| format!(",{line},,")),
        each_line(&|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(&|index, line| if index == 0 { format!(",{line}") } else { format!("{index},{line}") }),
        each_line(&|_, line| line.rsplit(',').collect::<Vec<_>>().join(",").replace("file", "file_name")),
    ] {
        assert_eq!(read(&table), "brown[0]hat[0, 2]red[1, 2]", "{table:?}");
    }
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), read(CLEAN));
}

#[test]
fn shared_words_and_numbers_take_their_columns_name() {
    let table = "f,hair,eyes,class\na,brown,brown,0\nb,red,blue,1\nd,red,blue,2\n";
    assert_eq!(read(table), "blue[1, 2]class 0[0]class 1[1]class 2[2]eyes brown[0]hair brown[0]red[1, 2]");
}

#[test]
fn what_is_ambiguous_or_wrong_names_its_row() {
    for (table, parts) in [
        (CLEAN.replace("b.PNG", "gone.png"), ["row 3", "gone.png"]),
        (CLEAN.replace("a.png", "gone.png"), ["row 2", "gone.png"]),
        (CLEAN.replace('\n', "\r\n\r\n").replace("b.PNG", "gone.png"), ["row 5", "gone.png"]),
        (CLEAN.replace("a.png", "gone"), ["row 2", "gone"]),
        (CLEAN.replace("no,red", "maybe,red"), ["row 3", "maybe"]),
        (CLEAN.replace("no,red", ",red"), ["row 3", "nothing under \"hat\""]),
        (CLEAN.replace("no,red", "no,red,curly"), ["row 3", "no heading"]),
        (CLEAN.replace("no,red", "no,#REF!"), ["row 3", "formula"]),
        (CLEAN.replace("b.PNG", ""), ["row 3", "names no picture"]),
        (CLEAN.replace("b.PNG", "a.png"), ["rows 2 and 3", "hair"]),
        (CLEAN.replace("file,hat,hair\n", ""), ["row 1", "no header"]),
        (CLEAN.replace("hair", "Hat"), ["two columns", "hat"]),
        ("file\na.png\n".into(), ["no row names a picture", "first column"]),
    ] {
        let message = read(&table);
        assert!(parts.iter().all(|part| message.contains(part)), "{table:?} gave {message}");
    }
    assert!(read(b"file,hat\na.png,yes\ncaf\xe9.png,no").contains("row 3 is not UTF-8"));

    let twins = folder(&["x/a.png", "y/a.png"]);
    fs::write(twins.path().join("metadata.csv"), "file_name,hat\na.png,yes\n").unwrap();
    assert!(summary(twins.path(), None).contains("row 2: \"a.png\" could be \"x/a.png\" or \"y/a.png\""));
}

#[test]
fn folders_are_labels_and_litter_is_not() {
    let pets = folder(&["all/Cat/a.JPG", "all/Cat/black/b.png", "all/dog/c.webp"]);
    for litter in ["all/Cat/._a.JPG", ".DS_Store", "all/dog/notes.txt"] {
        fs::write(pets.path().join(litter), "no picture").unwrap();
    }
    assert_eq!(summary(pets.path(), None), "black[1]cat[0, 1]dog[2]");
    assert_eq!(Catalogue::read(pets.path(), None, &[]).unwrap().unseen_pairs(), [[0, 2], [1, 2]]);
    assert!(notes(&pets).contains("notes.txt") && notes(&pets).contains("\"all\", which every"));
}

#[test]
fn splits_are_not_labels() {
    for [training, test, validation] in [
        ["train", "test", "validation"],
        ["Train", "TEST", "Val"],
        ["training", "testing", "valid"],
        ["train2017", "test2017", "val2017"],
        ["seg_train/seg_train", "seg_test/seg_test", "seg_val"],
        ["all/Training-Set", "all/Test-Set", "all/Validation-Set"],
    ] {
        let names = format!("{training}/cat/a.png {training}/dog/a.png {test}/dog/a.png {validation}/cat/a.png");
        assert_eq!(of_folders(&names), "cat[0, 3]dog[1, 2] held out 2..4", "{names}");
    }
    for (names, expected) in [
        ("cat/train/a.png cat/val/a.png dog/train/a.png", "cat[0, 2]dog[1] held out 2..3"),
        ("cats_train/a.png cats_test/a.png dogs_train/a.png", "cats[0, 2]dogs[1] held out 2..3"),
        ("cat/a.png dog/a.png test/dog/a.png", "cat[0]dog[1, 2] held out 2..3"),
        ("train/cat/a.png train/dog/a.png test/a.png unsorted/a.png cover.png", "cat[0]dog[1]"),
        ("all/train/cat/a.png all/train/dog/a.png all/test/a.png", "cat[0]dog[1]"),
        ("train/cat/a.png train/dog/a.png test/emu/a.png", "cat[0]dog[1] held out 2..3"),
        ("test/cat/a.png val/dog/a.png", "cat[0]dog[1]"),
        // Classes that only look like splits.
        ("bus/a.png train/a.png valley/a.png", "bus[0]train[1]valley[2]"),
        ("invalid/a.png valid/a.png", "invalid[0]valid[1]"),
        ("steam_train/a.png toy_train/a.png", "steam_train[0]toy_train[1]"),
        ("train/bus/a.png train/train/a.png test/bus/a.png test/train/a.png", "bus[0, 2]train[1, 3] held out 2..4"),
    ] {
        assert_eq!(of_folders(names), expected, "{names}");
    }
    let table = "file,split,hat\na,train,yes\nb,test,yes\nd,train,no\n";
    assert_eq!(read(table), "hat[0, 2] held out 2..3");
}

#[test]
fn tables_are_read_where_hugging_face_keeps_them() {
    let names = ["train/a.png", "train/b.png", "test/a.png"];
    let line = |name: &str, tags: &str| format!("{{\"file_name\": \"{name}\", \"tags\": [{tags}], \"box\": {{}}}}\n");
    let [both, hat, none] = ["\"hat\", \"Glasses\"", "\"hat\"", ""];
    let lines = [line("a.png", both) + &line("b.png", none), line("a.png", hat)];
    let whole = [line(names[0], both), line(names[1], none), line(names[2], hat)].join("\r\n");
    let typed = "{\"file_name\": \"a.png\", \"hat\": true, \"glasses\": 1}\n{\"glasses\": 0, \"hat\": false, \"file_name\": \"b.png\"}";
    let test_table = ("test/metadata.csv", "file_name,glasses,hat\na.png,no,yes");
    for texts in [
        &[("train/metadata.csv", "file_name,hat,glasses\na.png,1,1\nb.png,0,0"), test_table][..],
        &[("train/metadata.jsonl", &lines[0]), ("test/metadata.jsonl", &lines[1])],
        &[("train/METADATA.JSONL", typed), test_table],
        &[("metadata.jsonl", &whole)],
    ] {
        let found = summary(with_texts(&names, texts).path(), None);
        assert_eq!(found, "glasses[0]hat[0, 2] held out 2..3", "{texts:?}");
    }
    for (texts, cause) in [
        (&[("test/metadata.jsonl", &*lines[0])][..], "row 2: there is no PNG, JPEG or WebP picture \"b.png\""),
        (&[("metadata.jsonl", "\n{\"file_name\": ")], "row 2 is not one JSON object"),
        (&[("metadata.jsonl", "{\"hat\": 1}")], "row 1 has no \"file_name\""),
        (&[("metadata.jsonl", &whole), ("metadata.csv", "")], "there are both"),
    ] {
        let message = summary(with_texts(&names, texts).path(), None);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn caption_files_hold_tags_and_kohyas_counts_are_dropped() {
    let names = ["10_ann/001.png", "10_ann/002.png", "5_bob/001.jpg"];
    for (name, caption) in [
        ("10_ann/001.txt", "hat, glasses"),
        ("10_ann/001.TXT", "\u{feff}Glasses,hat,hat,\r\n"),
        ("10_ann/001.png.txt", "hat\nglasses."),
        ("10_ann/001.caption", "hat，glasses"),
    ] {
        let folder = with_texts(&names, &[(name, caption), ("10_ann/002.txt", ""), ("5_bob/001.txt", "hat")]);
        assert_eq!(summary(folder.path(), None), "ann[0, 1]bob[2]glasses[0]hat[0, 2]", "{caption:?}");
        assert_eq!(notes(&folder), "");
    }
    assert_eq!(of_folders("10_cat/a.png 20_cat/a.png 1_dog/a.png"), "cat[0, 2]dog[1]");
    assert_eq!(of_folders("1_star/a.png 2_star/a.png"), "1_star[0]2_star[1]");
    assert_eq!(of_folders("2019_summer/a.png 2020_winter/a.png"), "2019_summer[0]2020_winter[1]");

    let names: Vec<_> =
        (0..20).map(|it| [format!("{it:02}.png"), format!("{it:02}.txt"), format!("a sentence {it}")]).collect();
    let texts: Vec<_> =
        names.iter().flat_map(|[picture, text, caption]| [(&**picture, ""), (&**text, &**caption)]).collect();
    assert!(
        notes(&with_texts(&[], &texts)).contains("left out 20 tags of the captions that fewer than 2 pictures have")
    );
}

#[test]
fn a_cell_may_hold_several_tags() {
    for both in ["hat, glasses", "Glasses,hat", "hat; glasses", "hat|glasses", "hat / glasses", "['hat', 'glasses']"] {
        assert_eq!(column("worn", ["hat", both, "glasses", ""]), "glasses[1, 2]hat[0, 1]", "{both}");
    }
    assert_eq!(column("kind", ["t-shirt/top", "top", "top", "a, b"]), "a, b[3]t-shirt/top[0]top[1, 2]");
    assert_eq!(column("id", ["1", "1, 2", "2", "2"]), "id 1[0, 1]id 2[1, 2, 3]");
    assert!(
        column("id", ["1", "1,2", "2", "2"]).contains("row 3 has \"1,2\" under \"id\", which may be one number or two")
    );
    assert_eq!(read("file, worn\na, \"hat, tie\"\nb, hat\nd, tie"), "hat[0, 1]tie[0, 2]");
}

#[test]
fn numbers_and_answers_have_many_spellings() {
    assert_eq!(column("class", ["1", "1.0", "2,0", "02"]), "class 1[0, 1]class 2[2, 3]");
    for [yes, no] in [
        ["T", "F"],
        ["oui", "non"],
        ["Ja", "Nein"],
        ["sí", "no"],
        ["sim", "não"],
        ["J", "N"],
        ["да", "нет"],
        ["T", "false"],
        ["ja", ""],
    ] {
        assert_eq!(column("hat", [yes, no, no, yes]), "hat[0, 3]", "{yes}");
    }
    assert!(column("hat", ["T", "F", "F", "?"]).contains("row 5 has \"?\" under \"hat\""));
    assert!(column("hat", ["T", "F", "NA", "F"]).contains("row 4 has nothing under \"hat\""));
    assert_eq!(column("sex", ["M", "F", "F", "M"]), "f[1, 2]m[0, 3]");
    assert_eq!(column("language", ["ja", "ja", "ja", "en"]), "en[3]ja[0, 1, 2]");
    assert_eq!(column("region", ["EU", "NA", "NA", "Asia"]), "asia[3]eu[0]na[1, 2]");
    assert_eq!(column("class", ["3", "NA", "4", "4"]), "class 3[0]class 4[2, 3]");
    let regions = with_texts(&NAMES, &[("metadata.csv", "file,region\na,EU\nb,NA")]);
    assert!(notes(&regions).contains("row 3 has NA under \"region\", which is ambiguous"));
}

#[test]
fn an_unclosed_quote_is_named_with_its_row() {
    for (table, row) in [
        (CLEAN.replace("brown", "\"brown"), 2),
        (CLEAN.replace("red", "\"red"), 3),
        (CLEAN.replace("a.png", "\"a.png"), 2),
        (CLEAN.replace("hair", "\"hair"), 1),
        (CLEAN.replace("no,\n", "no,\"grey"), 5),
        (CLEAN.replace("no,\n", "no,\""), 5),
        (CLEAN.replace(',', ";").replace("no;red", "no; \"red"), 3),
    ] {
        let message = read(&table);
        assert!(message.contains(&format!("row {row} opens a quote")), "{table:?} gave {message}");
    }
    assert_eq!(read(CLEAN.replace("brown", "\"light\nbrown\"")), "hat[0, 2]light brown[0]red[1, 2]");
    assert_eq!(read(CLEAN.replace("brown", "2\" long")), "2\" long[0]hat[0, 2]red[1, 2]");
}

#[test]
fn a_folder_may_have_no_labels_and_a_label_or_column_may_be_left_out() {
    assert_eq!(of_folders("a.png b.png"), "");
    assert_eq!(read("file_name\na.png\nb.PNG"), "");
    let folder = with_texts(&NAMES, &[("metadata.csv", CLEAN)]);
    let without = |name: &str| Catalogue::read(folder.path(), None, &[name.into()]).map(|it| it.labels.join(" "));
    assert_eq!([without("Red").unwrap(), without("hair").unwrap()], ["brown hat", "hat"]);
    assert!(without("cap").unwrap_err().to_string().contains("the labels are brown, hat, red"));
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_passed_over_if_it_is_hidden() {
    let pets = folder(&["cat/a.png", "dog/b.png"]);
    std::os::unix::fs::symlink("gone", pets.path().join("cat/.#a.png")).unwrap();
    assert_eq!(summary(pets.path(), None), "cat[0]dog[1]");
    std::os::unix::fs::symlink("gone", pets.path().join("cat/c.png")).unwrap();
    assert!(summary(pets.path(), None).contains("c.png is a broken link"));
}
