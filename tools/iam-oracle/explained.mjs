// The ways in which the evaluator differs from the oracle on purpose. Each `without` takes that feature out of a
// scenario, and a disagreement counts as explained only if the two then agree. Pages are in the IAM User Guide.

const rewrite = (scenario, change) => JSON.parse(change(JSON.stringify(scenario)));

export const EXPLAINED = [
  {
    // reference_policies_evaluation-logic: a grant to the session itself is not limited by a session policy's silence.
    name: "a resource policy names the session, or everyone, and the session policy is silent",
    applies: ({ scenario, answer }) =>
      answer === "yes" &&
      scenario.session !== undefined &&
      /"\*"|assumed-role/.test(
        JSON.stringify(scenario.resource?.Statement.map(({ Principal }) => Principal) ?? ""),
      ),
    without: (scenario) => ({ ...scenario, session: undefined }),
  },
  {
    // reference_policies_evaluation-logic says that it does not; id_roles_update-role-trust-policy, that it does.
    name: "undecided: whether a boundary limits a user whom a trust policy names",
    applies: ({ scenario, answer }) => answer === "unknown" && scenario.caller.arn.includes(":user/"),
    without: (scenario) => ({ ...scenario, boundary: undefined }),
  },
  {
    // reference_policies_elements_condition_operators has ForAnyValue fail on an absent key, and IfExists pass.
    name: "undecided: ForAnyValue with IfExists on an absent key",
    applies: ({ answer }) => answer === "unknown",
    without: (scenario) => rewrite(scenario, (json) => json.replaceAll(/(ForAnyValue:\w+)IfExists/g, "$1")),
  },
  {
    // reference_policies_variables: a variable with no value equals nothing, so negated operators match it.
    name: "a negated operator meets a policy variable that has no value",
    applies: ({ scenario }) =>
      /:?StringNot\w+":\{[^}]*\$\{/.test(JSON.stringify(scenario)) &&
      !("aws:PrincipalTag/team" in scenario.context),
    without: (scenario) =>
      rewrite(scenario, (json) => json.replaceAll("${aws:PrincipalTag/team}", "no such value")),
  },
  {
    // reference_policies_variables: such an entry matches no resource, so under NotResource it excludes none.
    name: "NotResource holds a policy variable that has no value",
    applies: ({ scenario }) =>
      /"NotResource":[^}]*\$\{/.test(JSON.stringify(scenario)) && !scenario.caller.arn.includes(":user/"),
    without: (scenario) => rewrite(scenario, (json) => json.replaceAll("${aws:username}", "nobody")),
  },
];
