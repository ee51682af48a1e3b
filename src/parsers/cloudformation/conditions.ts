import { asText } from "../../value/access.ts";
import { optionsOf, toTruth } from "../../value/choice.ts";
import { equals } from "../../value/compare.ts";
import { all, any, not, open, some } from "../../value/truth.ts";
import type { Truth } from "../../value/truth.ts";
import type { Value } from "../../value/value.ts";
import type { Scope } from "./scope.ts";
import { callOf, writtenItems, writtenString } from "./syntax.ts";

function areEqual(first: Value, second: Value): Truth {
  return some(optionsOf(first), (left) =>
    some(optionsOf(second), (right) => {
      const [one, other] = [asText(left), asText(right)];
      return one === undefined || other === undefined ? open("the value of a condition") : equals(one, other);
    }),
  );
}

/** A condition's definition as a formula. */
export function truthOf(node: Value, scope: Scope): Truth {
  const named = writtenString(node, "Condition") ?? writtenString(node, "Fn::Condition");
  if (named !== undefined) return scope.names.condition(named);
  const found = callOf(node);
  const operands = writtenItems(found?.argument);
  const [first, second] = operands;
  if (found?.name === "Fn::And") return all(operands.map((operand) => truthOf(operand, scope)));
  if (found?.name === "Fn::Or") return any(operands.map((operand) => truthOf(operand, scope)));
  if (found?.name === "Fn::Not" && first !== undefined) return not(truthOf(first, scope));
  if (found?.name === "Fn::Equals" && first !== undefined && second !== undefined)
    return areEqual(scope.evaluate(first, scope), scope.evaluate(second, scope));
  if (found?.name === "Fn::Not" || found?.name === "Fn::Equals") return open("a well-formed condition");
  const value = scope.evaluate(node, scope);
  return value.kind === "dict" || value.kind === "list" ? open("the value of a condition") : toTruth(value);
}
