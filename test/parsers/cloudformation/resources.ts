import { parseCloudFormation } from "../../../src/parsers/cloudformation/index.ts";
import { get } from "../../../src/value/access.ts";
import { dataOf } from "../../support/data.ts";
import { loadFiles } from "../../support/index.ts";
import type { Files } from "../../support/index.ts";

/** Every resource in the files, whatever its type. */
export function resourcesIn(files: Files) {
  const { workspace } = loadFiles(files);
  const all = parseCloudFormation(workspace, () => true);
  const at = (address: string) => all.find((resource) => resource.address === address)!;
  const value = (address: string, ...path: (string | number)[]) => get(at(address).attributes, ...path);
  return { all, workspace, at, value, data: (...where: Parameters<typeof value>) => dataOf(value(...where)) };
}

export const role = (service: string, more = "") => `
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement:
          - { Effect: Allow, Action: "sts:AssumeRole", Principal: { Service: ${service} } }
      ${more}`;

export const lambda = (arn: string) => `
    Type: AWS::Lambda::Function
    Properties:
      Role: ${arn}`;
