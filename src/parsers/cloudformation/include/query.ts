import { asText } from "../../../value/access.ts";
import { list, NULL } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import { written } from "../syntax.ts";

const STEP =
  /\s*\.?(?:(?<name>[A-Za-z_]\w*)|"(?<quoted>[^"\\]*)"|\[(?<index>-?\d+)\]|\[(?<from>-?\d*):(?<to>-?\d*)\]|\[\?\s*(?<field>[\w.]+)\s*(?<operator>[=!]=)\s*'(?<expected>[^'\\]*)'\s*\]|(?<other>\[\*?\]|[*@|]))\s*/gy;

type Step = Readonly<Record<string, string | undefined>>;

/** The items that a projecting step goes over. Undefined if the value has the wrong type. */
function projected(
  value: Value,
  { from, to, field, operator, expected, other }: Step,
): readonly Value[] | undefined {
  if (other === "*") return value.kind === "dict" ? value.entries.map((entry) => entry.value) : undefined;
  if (value.kind !== "list") return undefined;
  if (from !== undefined) return value.items.slice(Number(from), to === "" ? undefined : Number(to));
  if (other === "[]") return value.items.flatMap((item) => (item.kind === "list" ? item.items : [item]));
  if (field === undefined) return value.items;
  return value.items.filter((item) => {
    const found = written(item, ...field.split("."));
    return (found?.kind === "text" && asText(found)?.literal === expected) === (operator === "==");
  });
}

function follow(value: Value, [step, ...rest]: readonly Step[]): Value {
  if (step === undefined) return value;
  const key = step["name"] ?? step["quoted"];
  if (key !== undefined) return follow(written(value, key) ?? NULL, rest);
  if (step["other"] === "@" || step["other"] === "|") return follow(value, rest);
  if (step["index"] !== undefined)
    return follow((value.kind === "list" ? value.items.at(Number(step["index"])) : undefined) ?? NULL, rest);
  const items = projected(value, step);
  if (items === undefined) return NULL;
  // A pipe or a flatten ends the projection.
  const stop = rest.findIndex(({ other }) => other === "|" || other === "[]");
  const inside = stop < 0 ? rest : rest.slice(0, stop);
  const results = items.map((item) => follow(item, inside)).filter(({ kind }) => kind !== "null");
  return follow(list(results, value.span), rest.slice(inside.length));
}

const MOST_STEPS = 100;

/** JMESPath's paths, slices, projections, pipes and filters on a string. Undefined for any other query. */
export function query(value: Value, expression: string): Value | undefined {
  const steps = [...expression.matchAll(STEP)];
  const isWhole = steps.map(([token]) => token).join("") === expression && steps.length <= MOST_STEPS;
  return isWhole
    ? follow(
        value,
        steps.map(({ groups }) => groups ?? {}),
      )
    : undefined;
}
