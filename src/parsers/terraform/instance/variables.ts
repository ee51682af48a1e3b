import { mapChoice } from "../../../value/choice.ts";
import { marked } from "../../../value/marks.ts";
import type { Assumption } from "../../../value/truth.ts";
import type { Value } from "../../../value/value.ts";
import { convert } from "../expression/convert.ts";
import { evaluate } from "../expression/evaluate.ts";
import { readType } from "../expression/type-constraint.ts";
import { blocksOf, constantOf } from "../module/section.ts";
import type { Declaration } from "../module/section.ts";
import { isSensitive } from "../module/variable.ts";
import { evaluateBlock } from "./body.ts";
import type { Frame } from "./frame.ts";

/** Where a module instance's variables come from: a call, or a root's variable files. */
export interface Inputs {
  given(name: string, variable: Declaration): Value | undefined;
  /** Set where the files only suggest that the variable keeps its default. */
  doubt?(name: string, variable: Declaration): Assumption | undefined;
}

/** Undefined if nothing gives the variable a value. */
export function variableValue(
  name: string,
  variable: Declaration,
  inputs: Inputs,
  frame: Frame,
): Value | undefined {
  const fallback = (): Value | undefined => {
    const [block] = blocksOf(variable, "default");
    return block === undefined ? frame.argument(variable, "default") : evaluateBlock(block, frame);
  };
  const given = inputs.given(name, variable);
  const value =
    given !== undefined && constantOf(variable, "nullable") === "false"
      ? mapChoice(given, (single) => (single.kind === "null" ? marked(fallback() ?? single, single) : single))
      : (given ?? fallback());
  if (value === undefined) return undefined;
  const written = variable.body.attributes.get("type");
  const type = readType(written?.value, (expression) => evaluate(expression, frame.of(written ?? variable)));
  const doubt = given === undefined ? inputs.doubt?.(name, variable) : undefined;
  return marked(convert(value, type), { assumes: doubt && [doubt], sensitive: isSensitive(variable) });
}
