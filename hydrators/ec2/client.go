package ec2

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/hydrators"
)

// FromClient is [New] for a caller that has its own client, with its own endpoint or credentials.
func FromClient(client *ec2.Client) *hydrators.Set {
	templates := TemplatesFromClient(client)
	return hydrators.Join(templateReads(templates), networkReads(templates.client), capacityReads(templates.client))
}

// TemplatesFromClient is [NewTemplates] for a caller that has its own client.
func TemplatesFromClient(client *ec2.Client) *Templates {
	return &Templates{client: func() *ec2.Client { return client }}
}
