AWSTemplateFormatVersion: "2010-09-09"
Resources:
  PublishAssets:
    Type: AWS::IAM::Role
    Properties:
      RoleName: publish-assets
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              AWS: !Sub arn:aws:iam::${AWS::AccountId}:role/ci-runner
      Policies:
        - PolicyName: publish
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: s3:PutObject
                Resource: arn:aws:s3:::shop-assets/*

  ProdDeploy:
    Type: AWS::IAM::Role
    Properties:
      RoleName: prod-deploy
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              Service: codebuild.amazonaws.com
      Policies:
        - PolicyName: deploy
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: "*"
                Resource: "*"

  Release:
    Type: AWS::CodeBuild::Project
    Properties:
      ServiceRole: !GetAtt ProdDeploy.Arn
      Artifacts: { Type: NO_ARTIFACTS }
      Source: { Type: NO_SOURCE, BuildSpec: "{version: 0.2, phases: {build: {commands: [make deploy]}}}" }
      Environment:
        Type: LINUX_CONTAINER
        ComputeType: BUILD_GENERAL1_SMALL
        Image: aws/codebuild/standard:7.0
