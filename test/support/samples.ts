const ISSUER = "oidc.eks.eu-west-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF";

/** A Terraform role that trusts the service account `app` of one namespace, on line 9. */
export const irsaRole = (namespace: string) => `resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/${ISSUER}" }
      Condition = { StringEquals = { "${ISSUER}:sub" = "system:serviceaccount:${namespace}:app" } }
    }]
  })
}
`;

/** A service account that is given that role, on line 7. */
export const serviceAccount = (namespace: string) => `apiVersion: v1
kind: ServiceAccount
metadata:
  name: app
  namespace: ${namespace}
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/app
`;

export const HOLDING = { "iam/main.tf": irsaRole("apps"), "k8s/app.yaml": serviceAccount("apps") };
export const BROKEN = { ...HOLDING, "iam/main.tf": irsaRole("other") };
export const BROKEN_FINDING = "error service-account-not-trusted k8s/app.yaml:7";

/** A template whose policy allows one action on everything, on line 10. */
export const policyTemplate = (action = "*", description = "all") => `Resources:
  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: ${description}
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: "${action}"
            Resource: "*"
`;

/** The text with a line put before line `number`, or with `ending` added to that line. */
export function edited(text: string, number: number, { above = "", ending = "" }) {
  const lines = text.split("\n");
  lines[number - 1] = `${above === "" ? "" : `${above}\n`}${lines[number - 1]}${ending}`;
  return lines.join("\n");
}
