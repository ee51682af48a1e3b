import type { Run } from "../engine/run.ts";
import { describeIdentity } from "../graph/names.ts";
import { allowedAt } from "../graph/reach.ts";
import type { Layer } from "../iam/evaluate.ts";
import type { Location } from "../report/location.ts";
import { isLikely, isUnlikely } from "../value/decide.ts";
import { show } from "../value/text.ts";
import type { Route } from "./routes.ts";
import { placeOf } from "./wording.ts";

/** One role on the way, with the place that lets the caller in. */
export interface Step {
  readonly role: string;
  readonly location?: Location | undefined;
}

export interface Path {
  /** The roles that it assumes, in order. */
  readonly path: readonly Step[];
  /** What the answer is about: the resource asked for, or the part of it that a policy covers. */
  readonly resource?: string | undefined;
  /** The statement that allows the request at the end of the path. */
  readonly statement?: Location | undefined;
}

export function pathOf(run: Run, { admission, hops, holder, permission }: Route): Path {
  const { graph } = run;
  const first = admission?.role && {
    role: describeIdentity(admission.role),
    location: placeOf(run, admission.span),
  };
  const rest = hops.map(({ from, to, access }) => ({
    role: describeIdentity(to),
    location: placeOf(run, allowedAt(graph, from, access, "resource")),
  }));
  const access = permission?.access;
  const target = permission?.target;
  const isOwnGrant = access?.bearings.some(({ layer, allows }) => layer === "identity" && isLikely(allows));
  const layers: Layer[] =
    target === undefined && (isOwnGrant === true || permission?.answer !== "yes")
      ? ["identity", "resource"]
      : ["resource", "identity"];
  const span =
    access === undefined
      ? admission?.span
      : holder === undefined
        ? access.bearings.find(({ allows }) => !isUnlikely(allows))?.statement?.span
        : layers.map((layer) => allowedAt(graph, holder, access, layer)).find((each) => each !== undefined);
  const resource = permission === undefined ? admission?.role?.arn : permission.resource;
  const last = target && { role: describeIdentity(target), location: placeOf(run, span) };
  return {
    path: [first, ...rest, last].filter((step) => step !== undefined),
    resource: resource && show(resource),
    statement: placeOf(run, span),
  };
}
