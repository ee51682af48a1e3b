/** Each would be markup, a directive or a request in some format, if it were not kept as text. */
export const HOSTILE_NAMES = [
  '</script><script>document.title="run"</script>',
  '<img src="pixel.png" onerror="document.title=1">',
  "<!--<script>",
  '"]; click n1 "page.html" %%{init: {"theme": "dark"}}%%',
  "`**bold** _it_ [link](page.html)` fa:fa-user $$x^2$$",
  "direction TB",
  "1. style x:#f00; &lt;b&gt; #35;",
  '\\" \\N \\l }',
];

/** For each name, a role so called that trusts a service so called. Those at odd indexes refuse their function. */
export function stackWithRoles(names: string[]) {
  const resources = names.flatMap((RoleName, index) => {
    const Principal = { Service: index % 2 === 0 ? ["lambda.amazonaws.com", RoleName] : RoleName };
    const Statement = [{ Effect: "Allow", Action: "sts:AssumeRole", Principal }];
    const Role = { "Fn::GetAtt": [`Role${index}`, "Arn"] };
    return [
      [
        `Role${index}`,
        { Type: "AWS::IAM::Role", Properties: { RoleName, AssumeRolePolicyDocument: { Statement } } },
      ],
      [`Function${index}`, { Type: "AWS::Lambda::Function", Properties: { Role } }],
    ];
  });
  return JSON.stringify({ Resources: Object.fromEntries(resources) }, undefined, 2);
}
