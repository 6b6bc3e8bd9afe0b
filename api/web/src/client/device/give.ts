// The commands that a seat gives. Each step has one: asked again, a view gives what it gave before.

import { type Hex, hex, utf8 } from "../../bytes.js";
import { contributionMessage } from "../../dice.js";
import { SCHEME } from "../../draw.js";
import type { Action, Play } from "../../entry.js";
import type { Command } from "../command.js";
import { awaits } from "../state.js";
import { NotDue } from "./finding.js";
import type { View } from "./view.js";

/** The least that `live` takes, and too many to guess. */
const VALUE_SIZE = 16;
const MAX_VALUE_SIZE = 64;

/** Returns the game and the step's place in it, or throws unless this seat has a step of that kind to give. */
function due(view: View, kind: Command["kind"]) {
  const { game, state, place } = view;
  const { next, n, mayDouble } = state;
  if (view.alarm) throw view.alarm;
  if (kind === "cube" && view.gaveValue) throw new NotDue(`this device has given its value for roll ${n}`);
  const own = (state.seat ?? place.seat) === place.seat;
  const isDue = {
    contribution: state.awaited.includes(place.seat),
    move: own && next === "move",
    cube: own && (mayDouble || next === "cube"),
    roll: own && (next === "roll" || next === "anchor"),
  }[kind];
  if (!game || !isDue) throw new NotDue(`the game waits for ${awaits(state)}`);
  if (kind !== "cube" && view.doubleIsOut(state))
    throw new NotDue("this device has doubled; send that again");
  return { game, state, at: { game: game.seal.i, n, seat: place.seat } };
}

function send(view: View, command: Command): Command {
  view.send(command);
  return command;
}

export async function giveValue(view: View, typed: string | undefined): Promise<Command> {
  const { game, at } = due(view, "contribution");
  if (typed !== undefined && SCHEME[game.seal.scheme].perRoll)
    throw new Error("only a sealed game takes a typed value");
  const value = typed === undefined ? hex(crypto.getRandomValues(new Uint8Array(VALUE_SIZE))) : spelt(typed);
  const sent = view.sent("contribution", at.n);
  if (sent && typed !== undefined && sent.value !== value)
    throw new NotDue("this device has given another value for this game");
  if (sent) return sent;
  const sig = await view.place.key?.sign(contributionMessage(game.state, at.seat, value));
  return send(view, { kind: "contribution", ...at, value, ...(sig && { sig: hex(sig) }) });
}

function spelt(text: string): Hex {
  const bytes = utf8(text);
  if (bytes.length === 0 || bytes.length > MAX_VALUE_SIZE)
    throw new RangeError(`a typed value has 1 to ${MAX_VALUE_SIZE} bytes, not ${bytes.length}`);
  return hex(bytes);
}

export function giveMove(view: View, play: Play): Command {
  const { state, at } = due(view, "move");
  const position = view.positionAfter(play);
  if (!position) throw new RangeError(`${JSON.stringify(play)} is no legal play of ${state.dice?.join("-")}`);
  const sent = view.sent("move", at.n);
  if (sent && view.positionAfter(sent.play) !== position)
    throw new NotDue(`this device has given another move for roll ${at.n}`);
  return sent ?? send(view, { kind: "move", ...at, play: play.map(([from, to]) => [from, to]) });
}

export function giveCube(view: View, action: Action): Command {
  const { game, state, at } = due(view, "cube");
  const answers = game.seal.length === undefined ? ["take", "drop", "beaver"] : ["take", "drop"];
  const sent = view.sent("cube", at.n);
  const allowed = sent ? [sent.action] : state.next === "cube" ? answers : ["double"];
  if (!allowed.includes(action)) throw new NotDue(`seat ${at.seat} cannot ${action} now`);
  return sent ?? send(view, { kind: "cube", ...at, action });
}

/** The wish to roll holds no choice, so it is not saved. */
export function giveRoll(view: View): Command {
  const { game, n } = due(view, "roll").at;
  return { kind: "roll", game, n };
}
