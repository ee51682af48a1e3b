// V8 is tuned for servers. In a run of a second, its optimiser and collector take more from a small machine than
// they give back.
import type { Progress } from "../source/tree-workspace.ts";

/** Setting a flag loads a module, and voids the code cache of Node's own: a run of a few files is better off without. */
const SMALL_RUN = { files: 8, characters: 200_000 };
/** From here a run lasts long enough for the best code to pay. */
const LARGE_RUN_CHARACTERS = 16_000_000;

/** By V8's version. Only those that are known to have the flags get any, since V8 complains of one that it lacks. */
const OPTIMISE_LATER: Readonly<Record<string, string>> = {
  "11": "--interrupt-budget=200000",
  "12": "--invocation-count-for-turbofan=8000",
  "13": "--invocation-count-for-turbofan=8000",
};
const COLLECT_LESS = "--semi-space-growth-factor=16 --heap-growing-percent=200";

let tunedFor: "small" | "medium" | "large" = "small";

export function tuneForSize({ filesRead, charactersRead }: Progress): void {
  if (filesRead < SMALL_RUN.files && charactersRead < SMALL_RUN.characters) return;
  const size = charactersRead < LARGE_RUN_CHARACTERS ? "medium" : "large";
  // A run that compares two revisions counts anew for the second.
  if (size === tunedFor || tunedFor === "large") return;
  tunedFor = size;
  const later = OPTIMISE_LATER[process.versions.v8.split(".")[0] ?? ""];
  if (later === undefined) return;
  const inlining = size === "large" ? "--turbo-inlining" : "--no-turbo-inlining";
  process.getBuiltinModule("node:v8").setFlagsFromString(`${later} ${inlining} ${COLLECT_LESS}`);
}
