import type { Workspace } from "../../source/workspace.ts";
import { append } from "../../value/group.ts";
import type { SourceFile } from "../../value/span.ts";
import { POLICY_FILE } from "../resource.ts";
import type { Resource, Wanted } from "../resource.ts";
import { launchesOf } from "./deployments.ts";
import { looksLikeTemplate, mayHoldTemplate, mayMatter } from "./discover.ts";
import { Exports } from "./exports.ts";
import { whyServerlessFramework } from "./foreign.ts";
import { looksLikeParameters, parameterFilesByTemplate, readParameterFile } from "./parameter-files.ts";
import type { ParameterFile } from "./parameter-files.ts";
import { concealSecrets } from "./parameters.ts";
import { looksLikePolicy, readPolicyFile } from "./policy-files.ts";
import { Stack } from "./stack.ts";
import { written, writtenEntries, writtenString } from "./syntax.ts";
import { isNestedStack } from "./template.ts";
import type { Template } from "./template.ts";
import { Templates, withinLimits } from "./templates.ts";

interface Found {
  readonly templates: SourceFile[];
  readonly policies: SourceFile[];
  readonly parameters: ParameterFile[];
}

function sortFiles(workspace: Workspace): Found {
  const found: Found = { templates: [], policies: [], parameters: [] };
  const paths = workspace.files.filter((path) => mayHoldTemplate(path) || workspace.isNamed(path));
  for (const file of new Set(paths.flatMap((path) => workspace.read(path) ?? []))) {
    const reason = whyServerlessFramework(file);
    if (reason !== undefined) workspace.skip(file.path, reason);
    else if (looksLikePolicy(file)) found.policies.push(file);
    else if (looksLikeTemplate(file)) found.templates.push(file);
    else if (looksLikeParameters(file)) found.parameters.push(...[readParameterFile(file) ?? []].flat());
  }
  return found;
}

/** The templates that nothing nests come first, so that the others are deployed only as their children. */
function rootsFirst(all: readonly Template[], templates: Templates): Template[] {
  const nested = new Set(
    all.flatMap((parent) =>
      writtenEntries(parent.body, "Resources")
        .filter(({ value }) => isNestedStack(writtenString(value, "Type")))
        .map(({ value }) => templates.nested(parent, value)),
    ),
  );
  return [
    ...all.filter((template) => !nested.has(template)),
    ...all.filter((template) => nested.has(template)),
  ];
}

export function parseCloudFormation(workspace: Workspace, wanted: Wanted): Resource[] {
  const found = sortFiles(workspace);
  const templates = new Templates(workspace);
  // A parameter file goes to the template that it fits, so with any, every template has to be seen.
  const relevant = found.templates.filter((file) => found.parameters.length > 0 || mayMatter(file, wanted));
  const all = relevant.flatMap((file) => templates.in(file));
  const parameterFiles = parameterFilesByTemplate(found.parameters, all, workspace);
  const stacks = new Map<Template, Stack[]>();
  const exports = new Exports(found.templates, (file) => templates.in(file).flatMap(deploy));

  function deploy(template: Template): readonly Stack[] {
    if (stacks.has(template) || templates.included.has(template.file.path)) return stacks.get(template) ?? [];
    stacks.set(template, []);
    const index = templates.in(template.file).indexOf(template);
    for (const { values, ...launch } of launchesOf(
      template,
      index,
      parameterFiles.get(template) ?? [],
      workspace,
    )) {
      concealSecrets(template.body, values, workspace);
      const root: Stack = new Stack(
        template,
        {
          value: (name) => {
            const value = written(values, name);
            return value && root.scope.evaluate(value, root.scope);
          },
          areAll: false,
        },
        {
          ...launch,
          workspace,
          nestedTemplate: (...where) => templates.nested(...where),
          imported: (...what) => exports.resolve(...what),
        },
      );
      for (const stack of withinLimits(workspace, template.file, () => [...root.stacks()]) ?? [])
        append(stacks, stack.template, stack);
    }
    return stacks.get(template) ?? [];
  }

  for (const template of rootsFirst(all, templates)) deploy(template);
  for (const file of found.templates) if (!relevant.includes(file)) workspace.used(file);
  const resources = [...stacks.values()]
    .flat()
    .flatMap((stack) => withinLimits(workspace, stack.template.file, () => stack.resources(wanted)) ?? []);
  const bare = found.policies.filter(({ path }) => wanted(POLICY_FILE) && !templates.included.has(path));
  return [...resources, ...bare.flatMap((file) => readPolicyFile(file, workspace) ?? [])];
}
