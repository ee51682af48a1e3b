// A made-up repository of any size. Each service has a role in each language, and they refer to one another.
const ACCOUNT = "111122223333";
const ISSUER = "oidc.eks.eu-west-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF";
const SERVICES_IN_A_TEAM = 10;
export const ROLES_IN_A_SERVICE = 4;

const roleArn = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;

/** The first service of a team deploys the team's functions. One service in a hundred has a broken trust policy. */
function terraform(service, team) {
  const deploys = `
  statement {
    actions   = ["iam:PassRole"]
    resources = ["${roleArn(`${team}-*-function`)}"]
  }
  statement {
    actions   = ["lambda:CreateFunction", "lambda:InvokeFunction"]
    resources = ["arn:aws:lambda:eu-west-1:${ACCOUNT}:function:${team}-*"]
  }`;
  return `
resource "aws_s3_bucket" "${service.name}" {
  bucket = "\${local.company}-${service.name}"
}

resource "aws_iam_role" "${service.name}" {
  name = "${service.name}-pod"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = aws_iam_openid_connect_provider.cluster.arn }
      Condition = { StringEquals = {
        "\${local.issuer}:sub" = "system:serviceaccount:${service.index % 100 === 7 ? "elsewhere" : team}:${service.name}"
        "\${local.issuer}:aud" = "sts.amazonaws.com"
      } }
    }]
  })
}

data "aws_iam_policy_document" "${service.name}" {
  statement {
    actions   = ["s3:GetObject", "s3:PutObject"]
    resources = ["\${aws_s3_bucket.${service.name}.arn}/*"]
  }
  statement {
    actions   = ["sts:AssumeRole"]
    resources = ["${roleArn(`${service.name}-data`)}"]
  }${service.index % SERVICES_IN_A_TEAM === 0 ? deploys : ""}
}

resource "aws_iam_policy" "${service.name}" {
  name   = "${service.name}"
  policy = data.aws_iam_policy_document.${service.name}.json
}

resource "aws_iam_role_policy_attachment" "${service.name}" {
  role       = aws_iam_role.${service.name}.name
  policy_arn = aws_iam_policy.${service.name}.arn
}
`;
}

function cloudFormation({ name, index }) {
  const managed = index % 50 === 3 ? "AdministratorAccess" : "service-role/AWSLambdaBasicExecutionRole";
  return `
  Data${index}:
    Type: AWS::IAM::Role
    Properties:
      RoleName: ${name}-data
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              AWS: ${roleArn(`${name}-pod`)}
      Policies:
        - PolicyName: table
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:Query]
                Resource: !Sub arn:aws:dynamodb:\${AWS::Region}:\${AWS::AccountId}:table/${name}
  Runs${index}:
    Type: AWS::IAM::Role
    Properties:
      RoleName: ${name}-function
      PermissionsBoundary: !ImportValue boundary
      ManagedPolicyArns: ["arn:aws:iam::aws:policy/${managed}"]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              Service: lambda.amazonaws.com
  Function${index}:
    Type: AWS::Lambda::Function
    Properties:
      FunctionName: ${name}
      Role: !GetAtt Runs${index}.Arn
`;
}

function kubernetes({ name }, team) {
  const trust = { Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: roleArn(`${name}-data`) } };
  return `---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ${name}
  namespace: ${team}
  annotations:
    eks.amazonaws.com/role-arn: ${roleArn(`${name}-pod`)}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  namespace: ${team}
spec:
  template:
    spec:
      serviceAccountName: ${name}
      containers:
        - name: app
          image: example.com/${name}
---
apiVersion: iam.services.k8s.aws/v1alpha1
kind: Role
metadata:
  name: ${name}
  namespace: ${team}
spec:
  name: ${name}-export
  assumeRolePolicyDocument: '${JSON.stringify({ Version: "2012-10-17", Statement: [trust] })}'
`;
}

const CLUSTER = `provider "aws" {
  region              = "eu-west-1"
  allowed_account_ids = ["${ACCOUNT}"]
}

locals {
  company = "example"
  issuer  = "${ISSUER}"
}

resource "aws_iam_openid_connect_provider" "cluster" {
  url            = "https://\${local.issuer}"
  client_id_list = ["sts.amazonaws.com"]
}
`;

const BOUNDARY = `Resources:
  Boundary:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, NotAction: "organizations:*", Resource: "*" }
Outputs:
  Boundary:
    Value: !Ref Boundary
    Export: { Name: boundary }
`;

/** Text by path. Terraform is one large deployment, and the other two are many small ones. */
export function generatedRepository(roles) {
  const files = {
    ".iam-lint.yaml": `accounts: [{ id: "${ACCOUNT}" }]\n`,
    "terraform/cluster.tf": CLUSTER,
    "stacks/boundary.yaml": BOUNDARY,
  };
  for (let index = 0; index < roles / ROLES_IN_A_SERVICE; index++) {
    const team = `team${Math.floor(index / SERVICES_IN_A_TEAM)}`;
    const service = { index, name: `${team}-app${index}` };
    const add = (path, start, text) => (files[path] = (files[path] ?? start) + text);
    add(`terraform/${team}.tf`, "", terraform(service, team));
    add(`stacks/${team}.yaml`, "Resources:", cloudFormation(service));
    add(`cluster/${team}/apps.yaml`, "", kubernetes(service, team));
  }
  return files;
}

/** A repository of one file for each language. */
export function smallestRepositories() {
  const service = { index: 1, name: "app" };
  return {
    Terraform: { "main.tf": CLUSTER + terraform(service, "team") },
    CloudFormation: { "stack.yaml": `Resources:${cloudFormation(service)}` },
    Kubernetes: { "apps.yaml": kubernetes(service, "team") },
  };
}
