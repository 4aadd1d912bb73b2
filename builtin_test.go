package ccpatch_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

// playRegistry plays scenarios on types of the registry, with their built-in rules.
func playRegistry(t *testing.T, scenarios map[string][]scenario) {
	t.Helper()
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for typeName, ofType := range scenarios {
		for i := range ofType {
			ofType[i].unread = true
		}
		t.Run(typeName, func(t *testing.T) { play(t, must(schemas.Schema(t.Context(), "AWS::"+typeName, "")), ofType) })
	}
}

const (
	tagEdit = "Tags.a=1"
	tagged  = "add /Tags [{'Key':'a','Value':'1'}]"
)

func TestValuesAreDerivedFromTheRead(t *testing.T) {
	const (
		onDemand = `'StreamModeDetails':{'StreamMode':'ON_DEMAND'}`
		warm     = onDemand + `,'WarmThroughputObject':{'TargetMiBps':50}`
		cold     = onDemand + `,'WarmThroughputObject':{'TargetMiBps':0}`
		enforced = `'OwnershipControls':{'Rules':[{'ObjectOwnership':'BucketOwnerEnforced'}]}`
		inBucket = `'S3Config':{'BucketAccessRoleArn':'arn:aws:iam::123456789012:role/r'},'LocationUri':`
		key      = `'KeyName':'k','Restrictions':{'AllowActions':['geo:GetMap*'],'AllowResources':['arn:aws:geo:us-east-1:123456789012:map/*']}`
		template = `'Name':'n','EventType':'MEDIALIVE_CHANNEL_ALERT','GroupId':'1234567'`
		cache    = `'CacheNodeType':'t','NumCacheNodes':2,'Engine':'memcached','PreferredAvailabilityZones':['a','a']`
	)
	playRegistry(t, map[string][]scenario{
		"Kinesis::Stream": {
			{name: "a copy is sent again", live: warm, set: tagEdit, want: "update; " + tagged + "; add /WarmThroughputMiBps 50"},
			{name: "a copy is compared", live: warm, prior: asBefore, desired: `'WarmThroughputMiBps':60`, want: "update; add /WarmThroughputMiBps 60"},
			{name: "zero is not sent", live: cold, set: tagEdit, want: "update; " + tagged},
			{name: "zero may be declared", live: cold, desired: `'WarmThroughputMiBps':0`, want: "none"},
			{name: "no answer is not unset", live: onDemand, set: tagEdit, want: "blocked; would-lose /WarmThroughputMiBps"},
			{name: "a hydrator wins", live: warm, hydrated: `'WarmThroughputMiBps':7`, known: "/WarmThroughputMiBps", desired: `'WarmThroughputMiBps':7`, want: "none"},
			{name: "it goes with its mode", live: warm, set: "StreamModeDetails.StreamMode=PROVISIONED ShardCount=1", want: "update; add /ShardCount 1; add /StreamModeDetails/StreamMode 'PROVISIONED'"},
		},
		"EC2::TransitGateway": {
			{name: "a state gives the order", live: `'EncryptionSupportState':'enabling'`, set: tagEdit, want: "update; add /EncryptionSupport 'enable'; " + tagged},
			{name: "disabled is not sent", live: `'EncryptionSupportState':'disabled'`, set: tagEdit, want: "update; " + tagged},
			{name: "disabled may be declared", live: `'EncryptionSupportState':'disabled'`, desired: `'EncryptionSupport':'disable'`, want: "none"},
			{name: "a new state says nothing", live: `'EncryptionSupportState':'paused'`, set: tagEdit, want: "blocked; would-lose /EncryptionSupport"},
		},
		"S3::Bucket": {
			{name: "no ACLs", live: enforced, set: tagEdit, want: "update; " + tagged},
			{name: "the default ACL", live: enforced, desired: `'AccessControl':'Private'`, want: "none"},
			{name: "an ACL that S3 takes and ignores", live: enforced, prior: asBefore, desired: `'AccessControl':'BucketOwnerFullControl'`, want: "none"},
		},
		"DataSync::LocationS3": {
			{name: "a part of a text", live: inBucket + `'s3://b/in/x/'`, set: tagEdit, want: "update; add /Subdirectory '/in/x/'; " + tagged},
			{name: "other slashes", live: inBucket + `'s3://b/in/x/'`, desired: `'Subdirectory':'in/x'`, want: "none"},
			{name: "the root is not sent", live: inBucket + `'s3://b/'`, set: tagEdit, want: "update; " + tagged},
			{name: "the root may be declared", live: inBucket + `'s3://b/'`, desired: `'Subdirectory':'/'`, want: "none"},
			{name: "an Outpost", live: inBucket + `'s3://arn:aws:s3-outposts:us-east-1:123456789012:outpost/o/accesspoint/a/in/'`, set: tagEdit, want: "blocked; would-lose /Subdirectory"},
		},
		"Location::APIKey": {
			{name: "an absence gives the value", live: key, set: "Description=d", want: "update; add /Description 'd'; add /NoExpiry true"},
			{name: "false displaces nothing", live: key + `,'ExpireTime':'2030-01-01T00:00:00Z'`, known: "/NoExpiry", hydrated: `'NoExpiry':false`, desired: `'NoExpiry':false,'Description':'d'`, want: "update; add /Description 'd'; add /NoExpiry false"},
			{name: "its alternative displaces it", live: key, set: "ExpireTime=2030-01-01T00:00:00Z", want: "update; add /ExpireTime '2030-01-01T00:00:00Z'"},
		},
		"MediaLive::EventBridgeRuleTemplate": {
			{name: "an ID stands in", live: template, set: "Description=d", want: "update; add /Description 'd'; add /GroupIdentifier '1234567'"},
			{name: "a declared name is no drift", live: template, prior: asBefore, desired: `'GroupIdentifier':'alerts'`, want: "none"},
			{name: "a new name is sent", live: template, prior: `'GroupIdentifier':'alerts'`, desired: `'GroupIdentifier':'other'`, want: "update; add /GroupIdentifier 'other'"},
		},
		"ElastiCache::CacheCluster": {
			{name: "the list is enough", live: cache, known: "/CacheSecurityGroupNames", set: tagEdit, want: "update; " + tagged},
			{name: "the zone is compared", live: cache, known: "/CacheSecurityGroupNames", desired: `'PreferredAvailabilityZone':'a'`, want: "none"},
		},
		"DMS::MigrationProject": {{
			name: "each item has its own", live: `'InstanceProfileArn':'p','SourceDataProviderDescriptors':[{'DataProviderArn':'a'},{'DataProviderArn':'b'}]`, set: "Description=d",
			want: "update; add /Description 'd'; add /InstanceProfileIdentifier 'p'; add /SourceDataProviderDescriptors [{'DataProviderArn':'a','DataProviderIdentifier':'a'},{'DataProviderArn':'b','DataProviderIdentifier':'b'}]",
		}},
	})
}

func TestVerifyReadsADerivedValueBack(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	const template = `'Name':'n','EventType':'MEDIALIVE_CHANNEL_ALERT','GroupId':`
	for _, c := range []struct {
		typeName, before, set, after string
		findings                     int
	}{
		{"EC2::TransitGateway", `'EncryptionSupportState':'enabled'`, "EncryptionSupport=disable", `'EncryptionSupportState':'disabling'`, 0},
		{"EC2::TransitGateway", `'EncryptionSupportState':'enabled'`, "EncryptionSupport=disable", `'EncryptionSupportState':'enabled'`, 1},
		{"MediaLive::EventBridgeRuleTemplate", template + `'1234567'`, "GroupIdentifier=alerts", template + `'7654321'`, 0},
	} {
		s := must(schemas.Schema(t.Context(), "AWS::"+c.typeName, ""))
		plan := must(ccpatch.PlanUpdate(s, scenario{live: c.before, set: c.set}.request()))
		if findings := must(plan.Verify(s, object(c.after), ccpatch.Hydration{})); len(findings) != c.findings {
			t.Errorf("%s, read back as %s: got %v, want %d findings", c.set, c.after, findings, c.findings)
		}
	}
}

func TestEachExpressionGivesItsValue(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for _, c := range []struct{ typeName, live, property, want string }{
		{"DataSync::LocationNFS", `'LocationUri':'nfs://files.example/'`, "Subdirectory", `'/'`},
		{"DataSync::LocationSMB", `'LocationUri':'smb://10.0.0.1/share/'`, "ServerHostname", `'10.0.0.1'`},
		{"DataSync::LocationHDFS", `'LocationUri':'hdfs://node:8020/data/'`, "Subdirectory", `'/data/'`},
		{"DataSync::LocationFSxONTAP", `'LocationUri':'fsxn://us-west-2.fs-1.svm-2a/vol/'`, "Subdirectory", `'/vol/'`},
		{"DataSync::LocationObjectStorage", `'LocationUri':'object-storage://host/bucket/in/'`, "Subdirectory", `'/in/'`},
		{"GuardDuty::ThreatEntitySet", `'Status':'DEACTIVATING'`, "Activate", `false`},
		{"GuardDuty::ThreatEntitySet", `'Status':'ERROR'`, "Activate", ``},
		{"Redshift::Cluster", `'MasterPasswordSecretArn':'arn'`, "ManageMasterPassword", `true`},
		{"Logs::DeliverySource", `'ResourceArns':['a']`, "ResourceArn", `'a'`},
		{"Logs::DeliverySource", `'ResourceArns':['a','b']`, "ResourceArn", ``},
		{"Amplify::Domain", `'Certificate':{'CertificateType':'CUSTOM','CertificateArn':'a'}`, "CertificateSettings", `{'CertificateType':'CUSTOM','CustomCertificateArn':'a'}`},
		{"CloudFront::AnycastIpList", `'IpamCidrConfigResults':[{'Cidr':'c','IpamPoolArn':'p','Status':'s'}]`, "IpamCidrConfigs", `[{'Cidr':'c','IpamPoolArn':'p'}]`},
		{"EC2::VPCEncryptionControl", `'ResourceExclusions':{'Lambda':{'State':'enabled'}}`, "LambdaExclusionInput", `'enable'`},
		{"ODB::OdbNetwork", `'ManagedServices':{'S3Access':{'Status':'DISABLING'}}`, "S3Access", `'DISABLED'`},
		{"ODB::OdbNetwork", `'ManagedServices':{'CrossRegionS3RestoreSourcesAccess':[{'Region':'a','Status':'DISABLED'},{'Region':'b','Status':'ENABLED'}]}`, "CrossRegionS3RestoreSources", `['b']`},
		{"PaymentCryptography::Key", `'ReplicationStatus':{'us-west-2':{'Status':'SYNCHRONIZED'},'eu-west-1':{'Status':'DELETE_IN_PROGRESS'}}`, "ReplicationRegions", `['us-west-2']`},
		{"QuickSight::VPCConnection", `'NetworkInterfaces':[{'SubnetId':'a','Status':'AVAILABLE'},{'SubnetId':'b','Status':'DELETED'},{'SubnetId':'c','Status':'AVAILABLE'}]`, "SubnetIds", `['a','c']`},
		{"QuickSight::VPCConnection", `'NetworkInterfaces':[{'SubnetId':'a','Status':'AVAILABLE'},{'SubnetId':'b','Status':'CREATING'}]`, "SubnetIds", ``},
	} {
		model := must(ccpatch.Model(must(schemas.Schema(t.Context(), "AWS::"+c.typeName, "")), object(c.live), ccpatch.Hydration{}))
		if got := strings.ReplaceAll(string(must(document.Parse(model)).Get(c.property).JSON()), `"`, "'"); got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.typeName, c.live, got, c.want)
		}
	}
}

func TestAnotherSpellingIsComparedAndNeverFilledIn(t *testing.T) {
	const (
		machine  = `'RoleArn':'arn:aws:iam::123456789012:role/r','DefinitionString':'{\'StartAt\':\'A\'}'`
		glacier  = `{'StorageClass':'GLACIER','TransitionInDays':30}`
		older    = `{'Id':'old','Status':'Enabled','Transition':` + glacier + `}`
		newer    = `{'Id':'new','Status':'Enabled','Transitions':[` + glacier + `]}`
		oldRead  = `{'Id':'old','Status':'Enabled','Transitions':[` + glacier + `]}`
		disabled = `{'Id':'new','Status':'Disabled','Transitions':[` + glacier + `]}`
	)
	rules := func(items ...string) string {
		return `'LifecycleConfiguration':{'Rules':[` + strings.Join(items, ",") + `]}`
	}
	const known = "/AccessControl /LifecycleConfiguration/Rules/*/ExpiredObjectDeleteMarker"
	playRegistry(t, map[string][]scenario{
		"StepFunctions::StateMachine": {
			{name: "undeclared", live: machine, set: tagEdit, want: "update; " + tagged},
			{name: "the same, with no prior", live: machine, desired: `'Definition':{'StartAt':'A'}`, want: "none"},
			{name: "drifted", live: machine, prior: asBefore, desired: `'Definition':{'StartAt':'B'}`, want: "update; add /Definition {'StartAt':'B'}; remove /DefinitionString"},
			{
				name: "a field less", live: `'RoleArn':'r','DefinitionString':'{\"StartAt\":\"A\",\"TimeoutSeconds\":5}'`, desired: `'Definition':{'StartAt':'A'}`,
				want: "update; add /Definition {'StartAt':'A'}; remove /DefinitionString",
			},
			{name: "an edit inside", live: machine, set: "Definition.Comment=hi", want: "update; add /Definition {'Comment':'hi','StartAt':'A'}; remove /DefinitionString"},
			{name: "substituted", live: machine, prior: asBefore, desired: `'Definition':{'StartAt':'${a}'},'DefinitionSubstitutions':{'a':'A'}`, want: "none"},
			{
				name: "another substitution", live: machine,
				prior: `'Definition':{'StartAt':'${a}'},'DefinitionSubstitutions':{'a':'A'}`, desired: `'Definition':{'StartAt':'${a}'},'DefinitionSubstitutions':{'a':'B'}`,
				want: "update; add /Definition {'StartAt':'${a}'}; remove /DefinitionString; add /DefinitionSubstitutions {'a':'B'}",
			},
		},
		"S3::Bucket": {
			{name: "the same", live: rules(oldRead, newer), known: known, desired: rules(older, newer), want: "none"},
			{
				name: "an item in the newer spelling gains nothing", live: rules(oldRead, newer), known: known, prior: rules(older, newer), desired: rules(older, disabled),
				want: "update; add /LifecycleConfiguration/Rules [" + oldRead + "," + disabled + "]",
			},
		},
	})
}

func TestAnUnrelatedEditTriggersNothing(t *testing.T) {
	const (
		instance = `'DBInstanceClass':'db.t3.micro'`
		canary   = `'Name':'c','Code':{'Handler':'h','Script':'s'},'ArtifactS3Location':'s3://b','ExecutionRoleArn':'r','RuntimeVersion':'v','Schedule':{'Expression':'rate(1 hour)'},'State':`
		known    = "/Code/Script /Code/S3Bucket /Code/S3Key /Code/S3ObjectVersion /RunConfig/EnvironmentVariables /VisualReference /VisualReferences"
		// Every update of a canary must send its code.
		code, deploys = "update; add /Code/Script 's'; ", "; effect /Code/Script"
	)
	playRegistry(t, map[string][]scenario{
		"RDS::DBInstance": {
			{name: "a tag", live: instance, set: tagEdit, want: "update; add /ApplyImmediately false; " + tagged},
			{name: "a setting that needs no window", live: instance, set: "DeletionProtection=true", want: "update; add /ApplyImmediately false; add /DeletionProtection true"},
			{name: "a resize", live: instance, set: "DBInstanceClass=db.t3.large " + tagEdit, want: "update; add /DBInstanceClass 'db.t3.large'; " + tagged + "; effect /ApplyImmediately"},
			{name: "a choice", live: instance, set: "ApplyImmediately=true " + tagEdit, want: "update; add /ApplyImmediately true; " + tagged},
		},
		"Synthetics::Canary": {
			{name: "running", live: canary + `'RUNNING'`, known: known, set: "FailureRetentionPeriod=5", want: code + "add /FailureRetentionPeriod 5; add /StartCanaryAfterCreation true" + deploys},
			{name: "stopped", live: canary + `'STOPPED'`, known: known, set: tagEdit, want: code + tagged + deploys},
			{name: "stopped since it was declared", live: canary + `'STOPPED'`, known: known, prior: `'State':'RUNNING'`, desired: `'State':'RUNNING','Tags':{'a':'1'}`, want: code + tagged + deploys},
			{name: "starting", live: canary + `'STARTING'`, known: known, set: tagEdit, want: code + tagged + deploys + "; effect /StartCanaryAfterCreation"},
		},
	})
}

func TestAnUpdateThatAWSMustRefuseIsBlocked(t *testing.T) {
	const group = `'MinSize':'2','MaxSize':'6','DesiredCapacity':'4'`
	const nodes = `'ClusterName':'c','NodeRole':'r','Subnets':['s'],'ScalingConfig':{'MinSize':2,'MaxSize':6,'DesiredSize':4}`
	const storage = `'AllocatedStorage':'100','MaxAllocatedStorage':200`
	playRegistry(t, map[string][]scenario{
		"AutoScaling::AutoScalingGroup": {
			{name: "limits that cross", live: group, set: "MinSize=7", want: "blocked; forbidden /MinSize"},
			{name: "a capacity above", live: group, set: "DesiredCapacity=10", want: "blocked; forbidden /DesiredCapacity"},
			{name: "a capacity below", live: group, set: "DesiredCapacity=1", want: "blocked; forbidden /DesiredCapacity"},
			{name: "a capacity with its limit", live: group, set: "DesiredCapacity=10 MaxSize=10", want: "update; add /DesiredCapacity '10'; add /MaxSize '10'"},
			{name: "a limit that moves the capacity", live: group, set: "MaxSize=3", want: "update; remove /DesiredCapacity; add /MaxSize '3'"},
		},
		"EKS::Nodegroup": {
			{name: "limits that cross", live: nodes, set: "ScalingConfig.MinSize=7 ScalingConfig.DesiredSize=7", want: "blocked; forbidden /ScalingConfig/MinSize; caution /ScalingConfig"},
			{name: "limits that meet", live: nodes, set: "ScalingConfig.MinSize=4 ScalingConfig.MaxSize=4", want: "update; add /ScalingConfig/MaxSize 4; add /ScalingConfig/MinSize 4"},
		},
		"RDS::DBInstance": {
			{name: "a limit below the storage", live: storage, set: "MaxAllocatedStorage=50", want: "blocked; forbidden /MaxAllocatedStorage"},
			{name: "a limit too near the storage", live: storage, set: "MaxAllocatedStorage=109", want: "blocked; forbidden /MaxAllocatedStorage"},
			{name: "a limit of a tenth more", live: storage, set: "MaxAllocatedStorage=110", want: "update; add /ApplyImmediately false; add /MaxAllocatedStorage 110"},
			{name: "backups for too long", live: storage, set: "BackupRetentionPeriod=36 ApplyImmediately=true", want: "blocked; forbidden /BackupRetentionPeriod"},
			{name: "a limit that ends autoscaling", live: storage, set: "MaxAllocatedStorage=100", want: "update; add /ApplyImmediately false; add /MaxAllocatedStorage 100"},
		},
	})
}

func TestAnOIDCActionKeepsItsSecret(t *testing.T) {
	action := func(members string) string {
		return `[{'AuthenticateOidcConfig':{'AuthorizationEndpoint':'a','ClientId':'c',` + members + `'UserInfoEndpoint':'u'},'Type':'authenticate-oidc'}]`
	}
	const endpoints, option = `'Issuer':'i','TokenEndpoint':'t',`, "DefaultActions[0].AuthenticateOidcConfig.UseExistingClientSecret"
	listener := func(members string) string { return `'LoadBalancerArn':'l','DefaultActions':` + action(members) }
	kept := "update; add /DefaultActions " + action(endpoints+`'UseExistingClientSecret':true,`) + "; add /Port 8443"
	withSecret := `'ClientSecret':'s',` + endpoints
	playRegistry(t, map[string][]scenario{
		"ElasticLoadBalancingV2::Listener": {
			{name: "an unrelated edit", live: listener(endpoints), set: "Port=8443", want: kept},
			{name: "a read that says false", live: listener(endpoints + `'UseExistingClientSecret':false,`), set: "Port=8443", want: kept},
			{name: "a declared option", live: listener(endpoints), prior: asBefore, desired: listener(endpoints + `'UseExistingClientSecret':true,`), want: "none"},
			{name: "neither", live: listener(endpoints), set: "Port=8443 " + option + "=false", want: "blocked; forbidden "},
			{
				name: "a declared secret", live: listener(endpoints), prior: listener(withSecret), desired: listener(withSecret) + `,'Port':8443`,
				want: "update; add /DefaultActions " + action(withSecret) + "; add /Port 8443; effect /DefaultActions/*/AuthenticateOidcConfig/ClientSecret",
			},
		},
	})
}
