apiVersion: v1
kind: ServiceAccount
metadata:
  name: runner
  namespace: ci
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: runner
  namespace: ci
spec:
  selector:
    matchLabels: { app: runner }
  template:
    metadata:
      labels: { app: runner }
    spec:
      serviceAccountName: runner
      containers:
        - name: runner
          image: registry.example.com/runner:2.4.0
          securityContext:
            runAsUser: 1001
          env:
            - name: AWS_ROLE_ARN
              value: arn:aws:iam::111122223333:role/ci-runner
            - name: AWS_WEB_IDENTITY_TOKEN_FILE
              value: /var/run/secrets/aws/token
          volumeMounts:
            - name: aws-token
              mountPath: /var/run/secrets/aws
        - name: cache
          image: registry.example.com/cache:1.1.0
          securityContext:
            runAsUser: 1002
      volumes:
        - name: aws-token
          projected:
            defaultMode: 0400
            sources:
              - serviceAccountToken:
                  audience: sts.amazonaws.com
                  path: token
