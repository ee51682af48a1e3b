import { expect, test } from "vitest";
import { lintFiles } from "../support/index.ts";

const everything = { Effect: "Allow", Action: "*", Resource: "*" };
const read = { Effect: "Allow", Action: "s3:GetObject", Resource: "arn:aws:s3:::assets/*" };
const ifOn = (on: unknown, off: unknown) => ({ "Fn::If": ["On", on, off] });

function found(parameter: object, Statement: unknown[], Condition?: string) {
  const template = {
    Parameters: { Switch: { Type: "String", ...parameter } },
    Conditions: { On: { "Fn::Equals": [{ Ref: "Switch" }, "on"] } },
    Resources: {
      Policy: {
        Type: "AWS::IAM::ManagedPolicy",
        Condition,
        Properties: { PolicyDocument: { Version: "2012-10-17", Statement } },
      },
    },
  };
  return lintFiles({ "stack.json": JSON.stringify(template, undefined, 1) }).findings.map(
    ({ level, rule }) => `${level} ${rule}`,
  );
}

test("a resource that may exist is judged as if it does", () => {
  expect(found({}, [everything], "On")).toEqual(["error over-broad-action"]);
  expect(found({}, [ifOn(everything, read)], "On")).toEqual(["error over-broad-action"]);
});

test("a faulty statement in one branch is a warning, and none if a default leaves it out", () => {
  expect(found({}, [ifOn(everything, read)])).toEqual(["warning over-broad-action"]);
  expect(found({ Default: "on" }, [ifOn(everything, read)])).toEqual(["warning over-broad-action"]);
  expect(found({ Default: "off" }, [ifOn(everything, read)])).toEqual([]);
});

test("a wildcard that only an unknown value selects is no finding", () => {
  const statement = { ...everything, Action: ifOn("*", "s3:ListAllMyBuckets") };
  expect(found({}, [statement])).toEqual([]);
  expect(found({ Default: "on" }, [statement])).toEqual(["warning over-broad-action"]);
  expect(found({}, [{ ...read, Resource: ifOn("*", read.Resource) }])).toEqual([]);
});
