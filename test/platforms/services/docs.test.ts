import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { POLICY_TABLE } from "../../../src/platforms/services/policy-table.ts";
import { ROLE_TABLE } from "../../../src/platforms/services/role-table.ts";

const PAGE = new URL("../../../docs/services.md", import.meta.url);
const code = (names: readonly string[]) => names.map((name) => `\`${name}\``).join(", ");

function cell(spelling: string, most?: number) {
  const [type = "", ...paths] = spelling.split(" ");
  return type === "" ? "" : `${code([type])}: ${code(paths.slice(0, most))}`;
}

const table = (...rows: readonly (readonly string[])[]) =>
  rows
    .toSpliced(
      1,
      0,
      rows[0]!.map(() => "---"),
    )
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");

const TABLES: Record<string, string> = {
  roles: table(
    ["Must trust", "CloudFormation", "Terraform", "Crossplane"],
    ...ROLE_TABLE.map(([, principals, cloudFormation, terraform, crossplane = ""]) => [
      principals.split(" ").join(" or "),
      cell(cloudFormation),
      cell(terraform),
      crossplane,
    ]),
  ),
  policies: table(
    ["Service", "CloudFormation", "Terraform"],
    ...POLICY_TABLE.map(([, service, cloudFormation, terraform]) => [
      service,
      cell(cloudFormation, 1),
      cell(terraform, 1),
    ]),
  ),
};

test("docs/services.md shows the tables (vitest --update rewrites it)", async () => {
  const page = readFileSync(PAGE, "utf8").replaceAll(
    /<!-- (roles|policies) -->[^]*?<!-- \/\1 -->/g,
    (_, name: string) => `<!-- ${name} -->\n\n${TABLES[name]}\n\n<!-- /${name} -->`,
  );
  await expect(page).toMatchFileSnapshot(PAGE.pathname);
});
