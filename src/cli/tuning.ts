import type { Progress } from "../source/tree-workspace.ts";

/** Setting a flag loads a module, and voids the code cache of Node's own: a run of a few files is better off without. */
const SMALL_RUN = { files: 8, characters: 200_000 };

/**
 * V8 is tuned for servers. In a run of a second, its optimiser and collector take more from a small machine than
 * they give back. Only versions that are known to have these flags get them, since V8 complains of others.
 */
const FLAGS: Readonly<Record<string, string>> = {
  "11": "--interrupt-budget=200000",
  "12": "--invocation-count-for-turbofan=8000",
  "13": "--invocation-count-for-turbofan=8000",
};
const COMMON_FLAGS = "--no-turbo-inlining --semi-space-growth-factor=16 --heap-growing-percent=200 ";

let isTuned = false;

export function tuneForLongRun({ filesRead, charactersRead }: Progress): void {
  if (isTuned || (filesRead < SMALL_RUN.files && charactersRead < SMALL_RUN.characters)) return;
  isTuned = true;
  const flags = FLAGS[process.versions.v8.split(".")[0] ?? ""];
  if (flags !== undefined) process.getBuiltinModule("node:v8").setFlagsFromString(`${flags} ${COMMON_FLAGS}`);
}
