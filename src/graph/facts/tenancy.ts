import type { Policy } from "../../iam/policy.ts";
import type { Site } from "../../source/site.ts";
import type { Span } from "../../value/span.ts";
import type { Text, Value } from "../../value/value.ts";

export const CONTROLLER_IDENTITY = "AWSClusterControllerIdentity";
export const ROLE_IDENTITY = "AWSClusterRoleIdentity";
const STATIC_IDENTITY = "AWSClusterStaticIdentity";
export const IDENTITY_KINDS: readonly string[] = [CONTROLLER_IDENTITY, ROLE_IDENTITY, STATIC_IDENTITY];

/** An `identityRef` or a `sourceIdentityRef`. */
export interface IdentityReference {
  /** The object that holds it. */
  readonly site: Site;
  readonly type: Text;
  readonly name: Text;
  readonly span: Span | undefined;
}

/** An identity of Cluster API Provider AWS. */
export interface ClusterIdentity {
  readonly kind: "cluster-identity";
  readonly site: Site;
  /** One of `IDENTITY_KINDS`. */
  readonly type: string;
  readonly name: Text;
  readonly allowedNamespaces: Value | undefined;
  readonly source: IdentityReference | undefined;
  readonly role: Value | undefined;
  readonly externalId: Value | undefined;
  readonly duration: Value | undefined;
  readonly sessionName: Value | undefined;
  readonly sessionPolicy: Policy | undefined;
}

/** A cluster, or the like, that acts through an identity. */
export interface IdentityUse extends IdentityReference {
  readonly kind: "identity-use";
  readonly namespace: Text;
  /** Unknown if the Namespace is not declared. */
  readonly namespaceLabels: Value;
}

/** A role or user that clusterawsadm gives the controller's policy. */
export interface ControllerCandidate {
  readonly kind: "controller-candidate";
  readonly site: Site;
  readonly arn: Text;
}

export interface KopsCluster {
  readonly kind: "kops-cluster";
  readonly site: Site;
  readonly version: Text | undefined;
}

/** Something among a kops cluster's extra policies that kops rejects or drops. */
export interface KopsDefect {
  readonly kind: "kops-defect";
  readonly site: Site;
  /** Where in the spec: `additionalPolicies.node`. */
  readonly place: string;
  /** Completes a sentence that starts with the place. */
  readonly problem: string;
  readonly remedy: string;
  readonly span: Span | undefined;
  /** kops goes ahead, and the cluster merely lacks the policy. */
  readonly isIgnored?: boolean | undefined;
}

export type TenancyFact = ClusterIdentity | IdentityUse | ControllerCandidate | KopsCluster | KopsDefect;
