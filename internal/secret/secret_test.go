package secret

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for name := range strings.FieldsSeq(`password PGPASSWORD db_pass DB_PASS_PROD dbPass dbpass DBPass db.pwd adminpwd root-pw rootpw passwd2 wifi_psk aws.creds
		api.key datadog.api.key DD-APPLICATION-KEY STRIPE_KEY SIGNING_KEY_BASE64 key_2_secret snowflake.private.key ssl.keystore.key sshkey API_KEY_2 apiKeys
		X-Auth basic.auth.user.info Authorization Proxy-Authorization Cookie SENTRY_DSN GITHUB_PAT jwt hash_salt slack_webhook SLACK_WEBHOOK_URL
		sasl.jaas.config client_secret secret_id OAuthToken --db-password user_data userDataBase64 masterauth requirepass ConnectionStrings__Default
		integration.request.header.X-Verify append:header.verify http.headers.X-Verify X-Amz-Signature`) {
		if !IsName(name) {
			t.Errorf("%s is not taken for a secret's name", name)
		}
	}
	for name := range strings.FieldsSeq(`Name team env key Key keyspace monkey author authors auth_service oauth_scopes bypass compass passenger pass_through power
		PartitionKey sort_key s3Key kms_key kms_key_id KeyName ssh_key_name public_key key.converter header.converter max_tokens tokenizer HttpTokens
		token_endpoint token_url secret_arn SecretName password_policy min_password_length auth_type secretsmanager:ResourceTag/team iam:PassedToService
		token.actions.githubusercontent.com:sub aws:TokenIssueTime method.response.header.Location integration.request.header.Content-Type
		skip.header.line.count spin path 42`) {
		if IsName(name) {
			t.Errorf("%s is taken for a secret's name", name)
		}
	}
}

// Each text holds the secret "opensesame", a plain word, so that only its place can give it away.
var secretTexts = []string{
	"postgres://app:opensesame@db/x", "redis://:opensesame@cache:6379", "amqps://u:a/b#opensesame@mq", "mongodb+srv://u:p@opensesame@c.example.net/",
	"app:opensesame@tcp(db:3306)/x", "jdbc:oracle:thin:scott/opensesame@db:1521/x", "see https://a.example and ftp://u:opensesame@b.example",
	"jdbc:mysql://h/db?user=u&password=opensesame&ssl=true", "jdbc:sqlserver://h;user=u;password={opensesame};x=1", "Server=h;Uid=u;Pwd=opensesame;",
	"host=h password='opensesame' sslmode=require", "Endpoint=sb://x/;SharedAccessKey=opensesame", "AccountName=a;AccountKey=opensesame",
	"https://h/i?api_key=opensesame", "https://h/i?a=1&key=opensesame", "https://f.example/api?code=opensesame", "https://b.example/c?sv=1&sig=opensesame",
	"https://h/#access_token=opensesame", "https://hooks.slack.com/services/T0/B0/opensesame", "https://events.pagerduty.com/integration/opensesame/enqueue",
	"--password=opensesame", "app --db-pass opensesame --verbose", "java -Ddb.password=opensesame -jar a.jar", "mysql -uroot -popensesame db",
	"redis-cli -h c -a opensesame ping", "curl -u me:opensesame https://h", `curl -H "X-Verify: opensesame" https://h`, "docker run -e DB=opensesame app",
	"docker login -u me -p opensesame", "export ANYTHING=opensesame", "spark.hadoop.fs.s3a.secret.key=opensesame --conf a=b",
	"password: opensesame", "password:opensesame", "db:\n  pass: \"opensesame\"\n", "password: |\n  opensesame\n", "password = opensesame\r\n", "password => 'opensesame'",
	"- name: DB_PASSWORD\n  value: opensesame\n", `{"id":<id>,"password":"opensesame"}`, `{"id":<id>,"body":"{\"token\":\"opensesame\"}"}`,
	`cfg["api_key"] = "opensesame"`, "<password>opensesame</password>", "<name>fs.secret</name><value>opensesame</value>", `<add key="pwd" value="opensesame"/>`,
	"CREATE USER a PASSWORD 'opensesame'", "CREATE USER a IDENTIFIED BY 'opensesame'", "Authorization: opensesame", "password=${PW:-opensesame}",
	"next=https%3A%2F%2Fh%2F%3Ftoken%3Dopensesame", base64.StdEncoding.EncodeToString([]byte("listen=1\npassword=opensesame\n")),
}

func TestSecretsInTextAreFoundAndRedactedAlone(t *testing.T) {
	for _, text := range secretTexts {
		if !InText(text) {
			t.Errorf("no secret is found in %q", text)
		}
		if got := Redact("login with <"+text+"> failed", []string{text}); got != "login with <"+Masked+"> failed" {
			t.Errorf("%q, quoted whole, gives %q", text, got)
		}
	}
	for _, text := range secretTexts {
		// These hold the word inside a longer secret.
		if containsAny(text, []string{"#opensesame", "@opensesame", "B0/", "/enqueue", "me:", ":-"}) {
			continue
		}
		if got := Redact("bad value 'opensesame' for user", []string{text}); got != "bad value '"+Masked+"' for user" {
			t.Errorf("the secret in %q, quoted alone, gives %q", text, got)
		}
	}
}

func TestSecretsKnownByTheirForm(t *testing.T) {
	filler := strings.Repeat("a1", 15)
	for _, text := range []string{
		"ghp_" + filler, "use xoxb-" + filler + " here", "eyJ" + filler + ".e30.x", "Bearer " + filler, "https://" + filler + "@git.example/r.git",
		"-----BEGIN RSA PRIVATE KEY-----\nMII", "#!/bin/sh\nrun", "#cloud-config\nruncmd: []", base64.StdEncoding.EncodeToString([]byte("#!/bin/bash\nrun x\n")),
		"the password is hunter2hunter2", "environment:\n  DB: x\n", `{"id":<id>,"headers":{"X-Verify":"x"}}`, "password=\\x", `password="&x"`,
	} {
		if !InText(text) {
			t.Errorf("no secret is found in %q", text)
		}
	}
}

func TestOrdinaryTextStaysReadable(t *testing.T) {
	for _, text := range []string{
		"arn:aws:secretsmanager:us-east-1:111122223333:secret:prod/db-AbCdEf:password::", "secretsmanager:GetSecretValue", "iam:PassRole", "eks-auth:AssumeRoleForPodIdentity",
		"arn:aws:sts::111122223333:assumed-role/admin/me@example.com", "mailto:ops@example.com", "ops@example.com", "ssh://git@git.example/r.git", "git@git.example:r.git",
		"app:1.2@sha256:0123456789abcdef", "registry.example:5000/app:1@sha256:01", "https://h:8443/users/@me", "https://medium.example/@me", "repo:org/app:ref:refs/heads/a@b",
		"https://h/oauth/token", "https://h/i?page=2&sort_key=name", "jdbc:postgresql://h:5432/db?user=u&ssl=true", "postgres://app@db/x", "postgres://app:${PW}@db/x",
		"Rotates the database password every 30 days", "The API key for partners is kept elsewhere", "mkdir -p /data && docker run -p 80:80 app", "app --password-stdin --token-ttl 60",
		"password={{resolve:ssm-secure:pw}}", "password=${PW}", `{"id":<id>,"token":<token>}`, "password: {{ password }}", "use_token=true", "password=&user=u",
		"rate(5 minutes)", "cron(0 12 * * ? *)", "ami-0123456789abcdef0", "environment: production", "- name: team\n  value: blue\n", "<key>colour</key><value>red</value>",
		`curl -H "Content-Type: text/plain" https://h`, "-----BEGIN CERTIFICATE-----\nMIIB", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 me@laptop", "/aws/lambda/token-service",
		base64.StdEncoding.EncodeToString([]byte("auto.create.topics.enable=true\n")),
	} {
		if InText(text) {
			t.Errorf("%q is taken for a secret", text)
		}
	}
}

func TestRedact(t *testing.T) {
	userData := base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\njoin-cluster north pole\necho abc123xyz789 >/etc/k\n"))
	for _, c := range []struct{ secret, message, want string }{
		{`a"b<c d/e`, `got a\"b<c d/e, a&#34;b&lt;c d/e, a%22b%3Cc+d%2Fe, a\"b\u003cc d/e`, "got #, #, #, #"},
		{"postgres://app:p%40ssword@db/x", "password p@ssword refused for app on db", "password # refused for app on db"},
		{userData, "line 2: join-cluster north pole; abc123xyz789", "line 2: #; #"},
		{"admin:Tr0ub4dor3", "Tr0ub4dor3 is wrong for admin", "# is wrong for admin"},
		{"on", "an ordinary reason", "an ordinary reason"},
	} {
		if got := strings.ReplaceAll(Redact(c.message, []string{c.secret}), Masked, "#"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.secret, got, c.want)
		}
	}
	if got := Redact("x abcdefgh y", []string{"abcdef", "cdefgh"}); got != "x "+Masked+" y" {
		t.Errorf("secrets that overlap give %q", got)
	}
}

func FuzzText(f *testing.F) {
	for _, text := range secretTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		IsName(text)
		InText(text)
		if got := Redact(text, []string{text}); len(text) >= 4 && got != Masked {
			t.Errorf("%q is redacted to %q", text, got)
		}
	})
}

func BenchmarkInText(b *testing.B) {
	for name, text := range map[string]string{
		"arn":   "arn:aws:iam::111122223333:role/service-role/web-servers",
		"prose": strings.Repeat("The web servers of the shop, in three zones. ", 20_000),
		"signs": strings.Repeat(`a:"@=%3{ `, 100_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				InText(text)
			}
		})
	}
}
