import { groupBy } from "../../value/group.ts";
import type { Platform, Reader } from "../platform.ts";
import { identityPools } from "./identity-pools.ts";
import { lambdaEdge } from "./lambda-edge.ts";
import { lambdaPermissions } from "./lambda-permissions.ts";
import { policySlots, readPolicies } from "./policies.ts";
import { readRoles, roleSlots } from "./roles.ts";

const readers: readonly (readonly [string, Reader])[] = [
  ...roleSlots.map((slot): [string, Reader] => [slot.type, (resource) => readRoles(resource, slot)]),
  ...policySlots.map((slot): [string, Reader] => [
    slot.type,
    (resource, around) => readPolicies(resource, slot, around),
  ]),
  ...[lambdaEdge, lambdaPermissions, identityPools].flatMap((platform) => Object.entries(platform)),
];

export const services: Platform = Object.fromEntries(
  [...groupBy(readers, ([type]) => type)].map(([type, group]): [string, Reader] => [
    type,
    (resource, around) => group.flatMap(([, read]) => [...read(resource, around)]),
  ]),
);
