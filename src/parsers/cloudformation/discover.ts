import type { SourceFile } from "../../value/span.ts";
import type { Wanted } from "../resource.ts";
import { OPAQUE } from "../resource.ts";
import { isNestedStack } from "./nesting.ts";

const CANDIDATE_NAME = /(?:\.(?:ya?ml|jsonc?|template|templ|cfn?|cform|sam|j2|jinja2?)|<stdin>)$/i;
const NEVER_A_TEMPLATE = /\/(?:package(?:-lock)?\.json|tsconfig[^/]*\.json|pnpm-lock\.yaml)$/;

export function mayHoldTemplate(path: string): boolean {
  return CANDIDATE_NAME.test(path) && !NEVER_A_TEMPLATE.test(path);
}

function isJsonText({ text }: SourceFile): boolean {
  return /^\s*(?:\/[/*]|\{(?![{%#]))/.test(text);
}

/** Whether the text has a template's top-level keys. Parsing has the last word. */
export function looksLikeTemplate(file: SourceFile): boolean {
  const { text } = file;
  if (!text.includes("Resources") && !text.includes("Fn::")) return false;
  if (!/AWSTemplateFormatVersion|\b(?:AWS|Custom|Fn)::[A-Z]|!Include\b/.test(text)) return false;
  if (isJsonText(file)) return /(?:Resources|AWSTemplateFormatVersion)["']?\s*:/.test(text);
  const margin = /^( *)[^\s#%-]/m.exec(text)?.[1] ?? "";
  return new RegExp(
    `^(?:${margin})?["']?(?:Resources|AWSTemplateFormatVersion|Fn::(?:Merge|DeepMerge|Include))["']? *:`,
    "m",
  ).test(text);
}

/** Whether a template may declare something that is wanted, itself or through another file. */
export function mayMatter({ text }: SourceFile, wanted: Wanted): boolean {
  if (
    /Fn::(?:Include|Map|Transform|ForEach)|!(?:Include|Map|Transform|Rain)|AWS::Serverless::|\\u00/.test(text)
  )
    return true;
  if (wanted(OPAQUE) && /Custom::|::CustomResource|::MODULE/.test(text)) return true;
  for (const [type] of text.matchAll(/\b\w+::\w+::\w+/g))
    if (wanted(type) || isNestedStack(type)) return true;
  return false;
}
