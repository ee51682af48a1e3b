// Prints the CPU time of the built command on generated accounts of N and 10 N roles, in shapes that tempt a search
// to try all pairs. Usage: node tools/escalation/scale.mjs [N] [SHAPE]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const size = Number(process.argv[2] ?? 400);
const command = join(import.meta.dirname, "../../bin/iam-lint.cjs");
const arn = (name) => `arn:aws:iam::111122223333:${name}`;
const allow = (Action, Resource = "*") => ({ Effect: "Allow", Action, Resource });
const ACCOUNT = { Principal: { AWS: arn("root") } };
const LAMBDA = { Principal: { Service: "lambda.amazonaws.com" } };
const MFA = { Condition: { Bool: { "aws:MultiFactorAuthPresent": "true" } } };
const DEPLOYS = allow(["lambda:CreateFunction", "lambda:InvokeFunction"]);

/** Each gives the trust and the statements of one role. */
const shapes = {
  "one long chain": (at) => [
    ACCOUNT,
    at === 0 ? allow("*") : allow("sts:AssumeRole", arn(`role/r-${at - 1}-x`)),
  ],
  "all assume all": (at) => [ACCOUNT, allow(at === 0 ? "*" : "sts:AssumeRole")],
  "administrators behind MFA": (at) => [{ ...ACCOUNT, ...MFA }, allow(at % 2 ? "*" : "sts:AssumeRole")],
  "all pass all": (at) => [LAMBDA, DEPLOYS, allow(at % 10 ? "iam:PassRole" : "*")],
  "each passes its own": (at) =>
    at % 2 ? [LAMBDA, allow("*")] : [LAMBDA, DEPLOYS, allow("iam:PassRole", arn(`role/r-${at}-*`))],
  "assuming is denied": (at) =>
    at % 2 ? [ACCOUNT, allow("*")] : [LAMBDA, allow("sts:*"), { ...allow("sts:AssumeRole"), Effect: "Deny" }],
};

function seconds(shape, count) {
  const folder = mkdtempSync(join(tmpdir(), "iam-lint-scale-"));
  const roles = Array.from({ length: count }, (_, at) => {
    const [trust, ...Statement] = shape(at);
    const Properties = {
      RoleName: `r-${at}-x`,
      AssumeRolePolicyDocument: { Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", ...trust }] },
      Policies: [{ PolicyName: "own", PolicyDocument: { Version: "2012-10-17", Statement } }],
    };
    return [`R${at}`, { Type: "AWS::IAM::Role", Properties }];
  });
  writeFileSync(
    join(folder, "stack.json"),
    JSON.stringify({ Resources: Object.fromEntries(roles) }, undefined, 1),
  );
  writeFileSync(join(folder, ".iam-lint.yaml"), "accounts: [{ id: '111122223333' }]");
  writeFileSync(
    join(folder, "cpu.cjs"),
    "process.on('exit', () => console.error(process.cpuUsage().user / 1e6))",
  );
  const options = { cwd: folder, encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] };
  const { stderr } = spawnSync(process.execPath, ["-r", "./cpu.cjs", command, "--format", "json"], options);
  rmSync(folder, { recursive: true });
  return Number(stderr);
}

for (const [name, shape] of Object.entries(shapes)) {
  if (!name.includes(process.argv[3] ?? "")) continue;
  const [small, large] = [seconds(shape, size), seconds(shape, size * 10)];
  console.log(`${name}: ${small.toFixed(2)} s, ${large.toFixed(2)} s, ${(large / small).toFixed(1)} times`);
}
