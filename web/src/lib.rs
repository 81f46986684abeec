//! The library's notebook, as JavaScript sees it.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
#[derive(Default)]
pub struct Notebook(pleat::Notebook);

#[wasm_bindgen]
impl Notebook {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Notebook {
        Notebook::default()
    }

    /// Takes a request in JSON, and gives the reply in JSON.
    pub fn handle(&mut self, request: &str) -> String {
        self.0.handle(request)
    }
}
