import type { Workspace } from "../../../source/workspace.ts";
import type { SourceFile } from "../../../value/span.ts";
import type { Value } from "../../../value/value.ts";

export function expandIncludes(
  document: Value,
  _file: SourceFile,
  _workspace: Workspace,
  _included: Set<string>,
): Value {
  return document;
}
