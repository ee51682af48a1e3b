Flatten: !Flatten [[1, [2]], 3, !Map [[a], [_]]]
Merge: !Merge [{ a: { x: 1 }, list: [1, 2, 3] }, { a: { z: 2 }, list: [9], b: text }]
MergeWithSiblings: { "Fn::Merge": [{ a: 1, b: 2 }], a: 0 }
MergeOfMap: { "Fn::Merge": !Map [[a, b], id, { "${id}Queue": { Type: "AWS::SQS::Queue" } }] }
DeepMerge: { "Fn::DeepMerge": [{ a: { x: 1 }, list: [1, 2] }, { a: { z: 2 }, list: [9] }] }
Length: !Length [a, b, c]
LengthOfComputed: { "Fn::Length": !Sequence [1, 4] }
Stringify: !Stringify { text: "a \"b\"\n", list: [1, true, null], ref: !Ref Name }
Sequence: [!Sequence [1, 10, 3], !Sequence [a, d], !Sequence [3, 1]]
Outputs: !Outputs { Plain: "${Role.Arn}", Conditional: { Value: "${Role}", Condition: HasRole } }
Upper: !UpperCamelCase my-role_name.of THINGS
Lower: !LowerCamelCase my-role_name
