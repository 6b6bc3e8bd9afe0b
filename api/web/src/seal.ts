import { unhex } from "./bytes.js";
import { isValidKey } from "./ed25519.js";
import type { Seal } from "./entry.js";

/** Says why a seal makes no sense, if it does not. */
export function nonsense(seal: Seal): string | undefined {
  const { options = [], length, score, players, keys, house } = seal;
  if ((length === undefined) !== (score === undefined)) return "score and length come together or not at all";
  const needed = score?.map((points) => (length ?? 0) - points) ?? [];
  if (needed.some((points) => points <= 0)) return "the score has reached the match length";
  if (options.includes("crawford") && needed.filter((points) => points === 1).length !== 1) {
    return "crawford needs exactly one seat a point short of the match length";
  }
  if (options.includes("jacoby") && length !== undefined) return "jacoby needs money play";
  if (seal.variant !== undefined && seal.rules !== "dice") return "a variant needs the rules dice";
  if (options.includes("reroll") && seal.first !== undefined) return "first and reroll exclude each other";
  if (players[0] === players[1]) return "both seats have the same player";
  if (keys === undefined) return undefined;
  if (keys[0] === keys[1]) return "both seats have the same key";
  if (house !== undefined && keys[house] !== "") return "the house has a key";
  if (keys.some((key) => key !== "" && !isValidKey(unhex(key)))) return "a key is not a valid Ed25519 key";
  return undefined;
}
