apiVersion: v1
kind: ServiceAccount
metadata:
  name: runner
  namespace: ci
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ci-runner
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cleaner
  namespace: ci
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ci-runner
