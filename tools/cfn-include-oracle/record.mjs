// Records what the real cfn-include makes of the test templates, for `npm test` to compare with.
// The library does whatever a template tells it to, so give it no other templates than these.
import { readdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import include from "cfn-include";

const folder = fileURLToPath(new URL("../../test/parsers/cloudformation/cfn-include/", import.meta.url));
const answers = {};
for (const name of readdirSync(folder).filter((each) => each.endsWith(".yaml"))) {
  answers[name] = await include({ url: `file://${folder}${name}` });
}
writeFileSync(`${folder}recorded.json`, `${JSON.stringify(answers, null, 2)}\n`);
