resource "aws_cloudcontrolapi_resource" "template" {
  type_name     = "AWS::EC2::LaunchTemplate"
  desired_state = file("template.json")
}

resource "aws_cloudcontrolapi_resource" "group" {
  type_name = "AWS::AutoScaling::AutoScalingGroup"
  desired_state = jsonencode(merge(jsondecode(file("group.json")), {
    LaunchTemplate = {
      LaunchTemplateId = aws_cloudcontrolapi_resource.template.id
      Version          = jsondecode(aws_cloudcontrolapi_resource.template.properties).LatestVersionNumber
    }
  }))
}

resource "aws_cloudcontrolapi_resource" "queue" {
  type_name     = "AWS::SQS::Queue"
  desired_state = file("queue.json")
}

resource "aws_cloudcontrolapi_resource" "logs" {
  type_name     = "AWS::Logs::LogGroup"
  desired_state = file("logs.json")
}
