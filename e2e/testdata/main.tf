resource "aws_cloudcontrolapi_resource" "template" {
  type_name     = "AWS::EC2::LaunchTemplate"
  desired_state = file("template.json")
}

resource "aws_cloudcontrolapi_resource" "group" {
  type_name = "AWS::AutoScaling::AutoScalingGroup"
  desired_state = jsonencode({
    AutoScalingGroupName = "shop"
    MinSize              = "0"
    MaxSize              = "2"
    AvailabilityZones    = ["us-east-1a"]
    LaunchTemplate = {
      LaunchTemplateId = aws_cloudcontrolapi_resource.template.id
      Version          = jsondecode(aws_cloudcontrolapi_resource.template.properties).LatestVersionNumber
    }
  })
}
