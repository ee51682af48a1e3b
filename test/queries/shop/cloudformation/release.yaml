Resources:
  Publish:
    Type: AWS::IAM::Role
    Properties:
      RoleName: publish
      AssumeRolePolicyDocument:
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { AWS: "arn:aws:iam::111122223333:role/ci-runner" }
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { AWS: "444455556666" }
            Condition: { StringEquals: { "sts:ExternalId": agreed-with-vendor } }
          - Effect: Allow
            Action: sts:AssumeRoleWithWebIdentity
            Principal:
              Federated: arn:aws:iam::111122223333:oidc-provider/token.actions.githubusercontent.com
            Condition:
              StringLike: { "token.actions.githubusercontent.com:sub": "repo:example/shop:*" }
      Policies:
        - PolicyName: publish
          PolicyDocument:
            Statement:
              - { Effect: Allow, Action: s3:PutObject, Resource: "arn:aws:s3:::shop-assets/*" }
  Deploy:
    Type: AWS::IAM::Role
    Properties:
      RoleName: prod-deploy
      ManagedPolicyArns: [arn:aws:iam::aws:policy/AdministratorAccess]
      AssumeRolePolicyDocument:
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { Service: codebuild.amazonaws.com }
  Release:
    Type: AWS::CodeBuild::Project
    Properties:
      ServiceRole: !GetAtt Deploy.Arn
  Editor:
    Type: AWS::IAM::User
    Properties:
      UserName: editor
      Policies:
        - PolicyName: edit
          PolicyDocument:
            Statement:
              - Effect: Allow
                Action: s3:PutObject
                Resource: arn:aws:s3:::shop-assets/*
                Condition: { IpAddress: { "aws:SourceIp": 192.0.2.0/24 } }
