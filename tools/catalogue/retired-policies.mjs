// AWS stops listing a managed policy when it is deprecated, so the upstream data loses it.
// Identities that already hold one keep it; nothing new can attach it.
// Each row is [path, name, successor].
export const retiredPolicies = [
  ["/", "AWSLambdaFullAccess", "AWSLambda_FullAccess"],
  ["/", "AWSLambdaReadOnlyAccess", "AWSLambda_ReadOnlyAccess"],
  ["/", "AmazonEC2ContainerServiceFullAccess", "AmazonECS_FullAccess"],
  ["/", "AWSCloudTrailFullAccess", "AWSCloudTrail_FullAccess"],
  ["/", "AWSCloudTrailReadOnlyAccess", "AWSCloudTrail_ReadOnlyAccess"],
  ["/", "AWSCodePipelineFullAccess", "AWSCodePipeline_FullAccess"],
  ["/", "AWSCodePipelineReadOnlyAccess", "AWSCodePipeline_ReadOnlyAccess"],
  ["/", "AWSElasticBeanstalkFullAccess", "AdministratorAccess-AWSElasticBeanstalk"],
  ["/", "AWSElasticBeanstalkReadOnlyAccess", "AWSElasticBeanstalkReadOnly"],
  ["/service-role/", "AWSConfigRole", "AWS_ConfigRole"],
];
