Json: !Include parts/statement.json
WithSiblings:
  Fn::Include: { location: ./parts/statement.json }
  Effect: Deny
String: !Include { type: string, location: parts/script.txt }
Literal: !Include { type: literal, location: parts/script.txt }
LiteralWithContext:
  Fn::Include:
    type: literal
    location: parts/script.txt
    context: { greeting: hello, region: !Ref "AWS::Region", count: 3 }
InLoop: !Map
  - [red, blue]
  - team
  - - !Include parts/statement.json
    - !Include { type: string, location: parts/script.txt }
ComputedLocation: !Map [[statement], name, { "Fn::Include": "parts/${name}.json" }]
