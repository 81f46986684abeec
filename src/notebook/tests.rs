use super::Notebook;
use serde_json::{Value, json};

fn ask(notebook: &mut Notebook, request: Value) -> Value {
    let mut reply: Value = serde_json::from_str(&notebook.handle(&request.to_string())).unwrap();
    assert!(reply["refusal"].is_null(), "{reply}");
    reply["reply"].take()
}

/// Starts `document`, and gives the reply and each cell that had to run.
fn run(notebook: &mut Notebook, document: Value) -> (Value, Vec<Value>) {
    let started = ask(
        notebook,
        json!({"kind": "start", "document": document, "width": 80}),
    );
    let next = || Some(ask(notebook, json!({"kind": "next"}))).filter(|cell| !cell.is_null());
    (started, std::iter::from_fn(next).collect())
}

#[test]
fn only_what_follows_a_change_runs_again() {
    let mut notebook = Notebook::default();
    run(&mut notebook, json!({"text": "x: u8\nx + 0\nx * 1\n"}));
    let (started, cells) = run(&mut notebook, json!({"text": "x: u8\nx + 0\nx * 0\n"}));
    assert_eq!(started["kept"].as_array().unwrap().len(), 2);
    assert_eq!(cells.len(), 1);
    assert_eq!(cells[0]["outputs"][0]["view"]["result"], "0u8");

    let assuming = json!({"text": "x: u8\nx + 0\nx * 0\n", "switches": {"assume": ["no-nan"]}});
    assert_eq!(run(&mut notebook, assuming).1.len(), 3);
}

#[test]
fn places_are_counted_in_utf_16() {
    let mut notebook = Notebook::default();
    let (started, cells) = run(&mut notebook, json!({"text": "# 𝛑\n𝛂: u8; 𝛂 + nosuch(1)"}));
    assert_eq!(started["places"], json!([[5, 11], [13, 27]]));
    assert_eq!(cells[1]["marks"][0]["from"], 18);
}

#[test]
fn the_type_under_the_cursor_is_that_of_the_smallest_part_with_a_name() {
    let mut notebook = Notebook::default();
    run(&mut notebook, json!({"text": "x: u8; f: f32\n(x + 1) * f"}));
    let at = |notebook: &mut Notebook, offset: usize| {
        ask(notebook, json!({"kind": "typeAt", "offset": offset}))
    };
    assert_eq!(at(&mut notebook, 15), json!({"text": "x", "type": "u8"}));
    assert_eq!(at(&mut notebook, 19)["type"], "u8");
    assert_eq!(at(&mut notebook, 22)["type"], "f32");
}

#[test]
fn every_example_runs_without_an_error() {
    let mut notebook = Notebook::default();
    let catalog = ask(&mut notebook, json!({"kind": "catalog"}));
    for example in catalog["examples"].as_array().unwrap() {
        let (_, cells) = run(&mut notebook, json!({"text": example["text"]}));
        assert!(cells.len() > 1, "{example}");
        for mark in cells
            .iter()
            .flat_map(|cell| cell["marks"].as_array().unwrap())
        {
            assert_eq!(mark["severity"], "warning", "{}: {mark}", example["title"]);
        }
    }
}

#[test]
fn importing_progress_keeps_what_either_side_has_solved() {
    let progress = |solved: &str| {
        json!({"version": 1, "lessons": {"types": {"solved": [solved], "finished": false}}})
            .to_string()
    };
    let change = json!({"kind": "import", "text": progress("theirs")});
    let reply = ask(
        &mut Notebook::default(),
        json!({"kind": "progress", "stored": progress("mine"), "change": change}),
    );
    let merged: Value = serde_json::from_str(reply["text"].as_str().unwrap()).unwrap();
    assert_eq!(
        merged["lessons"]["types"]["solved"],
        json!(["mine", "theirs"])
    );
}

#[test]
fn a_faulty_request_is_refused() {
    for request in [
        "",
        "{}",
        r#"{"kind": "start", "width": 80, "document": {"switches": {"engine": "warp"}}}"#,
    ] {
        let reply: Value = serde_json::from_str(&Notebook::default().handle(request)).unwrap();
        assert_eq!(reply["refusal"]["severity"], "error", "{request}");
    }
}

#[test]
fn a_move_that_is_not_listed_is_still_a_move() {
    let text = ":set steps 0\nx: u8\n:step x + 0";
    let (_, cells) = run(&mut Notebook::default(), json!({"text": text}));
    let view = &cells[2]["outputs"][0]["view"];
    assert_eq!(
        view["notes"],
        json!(["… and 1 more move; :set steps all shows them"])
    );
    assert_eq!(view["actions"][0]["statement"], ":run");
}
