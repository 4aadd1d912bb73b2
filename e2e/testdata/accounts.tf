provider "aws" {
  alias                      = "role"
  max_retries                = 2
  skip_requesting_account_id = true
  assume_role {
    role_arn = "arn:aws:iam::222222222222:role/deploy"
  }
}

provider "aws" {
  alias                      = "profile"
  max_retries                = 2
  skip_requesting_account_id = true
  profile                    = "third"
}

variable "size" {}

# Each account has a template of the same name, with a key pair of its own.
locals {
  template = { for account in ["own", "role", "profile"] : account => jsonencode({
    LaunchTemplateName = "shop"
    LaunchTemplateData = { KeyName = account, InstanceType = "t3.${var.size}" }
  }) }
}

resource "aws_cloudcontrolapi_resource" "own" {
  type_name     = "AWS::EC2::LaunchTemplate"
  desired_state = local.template.own
}

resource "aws_cloudcontrolapi_resource" "role" {
  provider      = aws.role
  type_name     = "AWS::EC2::LaunchTemplate"
  desired_state = local.template.role
}

resource "aws_cloudcontrolapi_resource" "profile" {
  provider      = aws.profile
  type_name     = "AWS::EC2::LaunchTemplate"
  desired_state = local.template.profile
}
