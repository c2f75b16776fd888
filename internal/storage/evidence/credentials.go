package evidence

import (
	"net/http"
	"os"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"interlock/internal/fault"
)

// findCredentials takes the first source that is set up, in the order of AWS's own tools. Temporary keys are renewed as they expire.
// Nothing shows that a machine has an instance role, so its metadata service is asked only on request.
func findCredentials(instanceRole bool) (*credentials.Credentials, error) {
	// These services are on this machine's own link, which no proxy reaches and the bucket's transport refuses.
	direct := &http.Client{Transport: &http.Transport{}, Timeout: 10 * time.Second}
	switch {
	case instanceRole:
		return credentials.New(&credentials.IAM{Client: direct, Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")}), nil
	case os.Getenv("AWS_ACCESS_KEY_ID") != "" && os.Getenv("AWS_SECRET_ACCESS_KEY") != "":
		return credentials.NewEnvAWS(), nil
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		return credentials.NewIAM(os.Getenv("AWS_ENDPOINT_URL_STS")), nil
	case os.Getenv("AWS_PROFILE")+os.Getenv("AWS_SHARED_CREDENTIALS_FILE") != "":
		return credentials.NewFileAWSCredentials("", ""), nil
	case os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")+os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
		return credentials.New(&credentials.IAM{Client: direct}), nil
	}
	return nil, fault.New(fault.InvalidInput, "--evidence needs the bucket's keys").
		Next("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. A pod's or a task's role is found by itself; for an EC2 instance's, add ?role=instance to the address.")
}
