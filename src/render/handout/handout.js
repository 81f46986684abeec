"use strict";
const players = [];
let active = null;

function activate(player) {
  active = player;
  for (const other of players) other.section.classList.toggle("active", other === player);
}

function addPlayer(section) {
  const frames = [...section.querySelectorAll("li")];
  const last = frames.length - 1;
  if (last < 1) return;
  const nav = document.createElement("nav");
  const add = (tag, text, action) => {
    const element = nav.appendChild(document.createElement(tag));
    element.textContent = text;
    if (action) element.addEventListener("click", action);
    return element;
  };
  const player = { section, last, at: 0, show };
  const back = add("button", "← Back", () => show(player.at - 1));
  const next = add("button", "Next →", () => show(player.at + 1));
  back.title = "Or press ←";
  next.title = "Or press →";
  const position = add("output", "");
  const all = add("button", "", () => show(player.at, !section.classList.contains("stepping")));

  function show(at, isStepping = true) {
    player.at = Math.max(0, Math.min(last, at));
    frames.forEach((frame, number) => frame.classList.toggle("current", number === player.at));
    section.classList.toggle("stepping", isStepping);
    section.classList.toggle("ended", player.at === last);
    back.setAttribute("aria-disabled", player.at === 0);
    next.setAttribute("aria-disabled", player.at === last);
    position.textContent = isStepping ? `${player.at} of ${last}` : "";
    all.textContent = isStepping ? "Show all" : "Show one";
  }

  section.querySelector("ol").before(nav);
  for (const event of ["pointerdown", "focusin"]) section.addEventListener(event, () => activate(player));
  players.push(player);
  show(0);
}

function isInView(player) {
  const box = player.section.getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight;
}

// The arrows step. Past either end of a trace they go on to its neighbour.
function onKey(event) {
  const direction = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!direction || !active || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!isInView(active)) activate(players.find(isInView) ?? active);
  const target = event.shiftKey ? (direction > 0 ? active.last : 0) : active.at + direction;
  if (target >= 0 && target <= active.last) active.show(target);
  else activate(players[players.indexOf(active) + direction] ?? active);
  const fits = active.section.offsetHeight <= innerHeight;
  active.section.scrollIntoView({ block: fits ? "nearest" : "start" });
}

document.querySelectorAll(".derivation").forEach(addPlayer);
activate(players[0] ?? null);
addEventListener("keydown", onKey);
