import { readPolicy } from "../../iam/policy.ts";
import { AWS_PROVIDER, OPAQUE, POLICY_FILE } from "../../parsers/resource.ts";
import type { Platform } from "../platform.ts";
import { cloudFormationIam } from "./cloudformation.ts";
import { readProvider } from "./provider.ts";
import { terraformIam } from "./terraform.ts";

export const iam: Platform = {
  ...cloudFormationIam,
  ...terraformIam,
  [AWS_PROVIDER]: readProvider,
  [POLICY_FILE]: (site) => [{ kind: "policy", site, use: "unknown", policy: readPolicy(site.attributes) }],
  [OPAQUE]: (site) => [
    {
      kind: "opaque",
      site,
      get inputs() {
        return site.attributes;
      },
    },
  ],
};
