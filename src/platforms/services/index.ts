import { groupBy } from "../../value/group.ts";
import type { Platform, Reader } from "../platform.ts";
import { identityPools } from "./identity-pools.ts";
import { lambdaEdge } from "./lambda-edge.ts";
import { lambdaPermissions } from "./lambda-permissions.ts";
import { policySlots, readPolicies } from "./policies.ts";
import { readRoles, roleSlots } from "./roles.ts";

const rolesByType = groupBy(roleSlots, ({ type }) => type);
const policiesByType = groupBy(policySlots, ({ type }) => type);
const special: readonly Platform[] = [lambdaEdge, lambdaPermissions, identityPools];

const read: Reader = (resource, around) => [
  ...(rolesByType.get(resource.type) ?? []).flatMap((slot) => readRoles(resource, slot)),
  ...(policiesByType.get(resource.type) ?? []).flatMap((slot) => [...readPolicies(resource, slot, around)]),
  ...special.flatMap((platform) => [...(platform[resource.type]?.(resource, around) ?? [])]),
];

// One reader serves every type, since a closure for each of the many hundreds slows every start.
export const services: Platform = Object.fromEntries(
  [
    ...rolesByType.keys(),
    ...policiesByType.keys(),
    ...special.flatMap((platform) => Object.keys(platform)),
  ].map((type) => [type, read]),
);
