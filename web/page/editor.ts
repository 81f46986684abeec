// The editor: CodeMirror, with the library's tokens, completions and complaints.
//
// It lives in a shadow root. There CodeMirror adopts its style sheets in place of adding a <style>
// element, which the content security policy would refuse.

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Exchanges, Mark, Token } from "./protocol.ts";

export interface EditorListener {
  /** `from` is where the first change is. */
  changed(from: number): void;
  moved(offset: number): void;
  complete(line: string, offset: number): Promise<Exchanges["complete"][1]>;
}

const setTokens = StateEffect.define<DecorationSet>();

/** The old tokens move with the text until the new ones come. */
const tokens = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setTokens))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

const wavy = (colour: string) => ({
  backgroundImage: "none",
  textDecoration: `underline wavy var(${colour})`,
  textUnderlineOffset: "0.25em",
});

const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--ink)" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "-2px" },
  ".cm-scroller": { fontFamily: "var(--code)", lineHeight: "1.6" },
  ".cm-content": { padding: "0.9rem 0", caretColor: "var(--ink)" },
  ".cm-line": { padding: "0 0.9rem 0 0.5rem" },
  ".cm-gutters": { background: "transparent", color: "var(--faint)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.6em" },
  ".cm-activeLine": { background: "var(--wash)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--marker)" },
  ".cm-tooltip": { background: "var(--card)", border: "1px solid var(--edge)", borderRadius: "0.4rem" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--code)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent)", color: "var(--card)" },
  ".cm-lintRange-error": wavy("--bad"),
  ".cm-lintRange-warning": wavy("--caution"),
  ".faint": { color: "var(--faint)" },
  ".strong": { fontWeight: "700" },
  ".name": { color: "var(--accent)" },
  ".type": { color: "var(--type)" },
  ".literal": { color: "var(--literal)" },
});

/** Enter always starts a line. Tab takes the chosen completion, or the first, and otherwise leaves the editor. */
function acceptAny(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) {
    moveCompletionSelection(true)(view);
  }
  return acceptCompletion(view);
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(host: HTMLElement, listener: EditorListener) {
    const complete = async (context: CompletionContext): Promise<CompletionResult | null> => {
      const line = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, context.pos);
      const found = await listener.complete(line, context.pos);
      if (!found || (found.typed === 0 && !context.explicit)) {
        return null;
      }
      const words = found.words.filter((word) => word.length > found.typed);
      return { from: context.pos - found.typed, options: words.map((label) => ({ label })) };
    };
    const notify = EditorView.updateListener.of((update) => {
      let first = Number.POSITIVE_INFINITY;
      update.changes.iterChangedRanges((from) => {
        first = Math.min(first, from);
      });
      if (update.docChanged) {
        listener.changed(first);
      } else if (update.selectionSet) {
        listener.moved(update.state.selection.main.head);
      }
    });

    this.#extensions = [
      [theme, tokens, notify, lineNumbers(), highlightActiveLine(), history(), bracketMatching()],
      autocompletion({ override: [complete], selectOnOpen: false, icons: false, interactionDelay: 0 }),
      keymap.of([{ key: "Tab", run: acceptAny }, ...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Script", tabindex: "0" }),
    ];
    const root = host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ root, parent: root, extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  get cursor(): number {
    return this.#view.state.selection.main.head;
  }

  /** Starts on another text, with nothing to undo. */
  open(text: string): void {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
  }

  /** Adds `text` on lines of its own, after the line that `offset` is in. */
  addAfter(offset: number, text: string): void {
    const line = this.#view.state.doc.lineAt(Math.min(offset, this.#view.state.doc.length));
    const insert = line.length === 0 ? text : `\n${text}`;
    this.#view.dispatch({
      changes: { from: line.to, insert },
      selection: { anchor: line.to + insert.length },
      scrollIntoView: true,
    });
  }

  goTo(offset: number): void {
    const anchor = Math.min(offset, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.#view.focus();
  }

  showTokens(list: Token[]): void {
    const ranges = list.map(([from, to, style]) => Decoration.mark({ class: style }).range(from, to));
    this.#view.dispatch({ effects: setTokens.of(Decoration.set(ranges)) });
  }

  showMarks(marks: Mark[]): void {
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }
}
