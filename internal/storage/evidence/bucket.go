package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// bucketTimeout is how long one object may take, with its retries.
const bucketTimeout = 30 * time.Second

// A Bucket is a blobStore on an S3-compatible server.
type Bucket struct {
	client             *minio.Client
	name, prefix, zone string
}

var r2Host = regexp.MustCompile(`^[^.]+\.(?:([^.]+)\.)?r2\.cloudflarestorage\.com$`)

// OpenBucket makes no request. The address is https://HOST/BUCKET/PREFIX?region=ZONE&role=instance,
// which may end at BUCKET. The environment says where the keys are.
func OpenBucket(address string, transport http.RoundTripper) (*Bucket, error) {
	invalid := func(cause any) error {
		return fault.New(fault.InvalidInput, "--evidence is not a bucket's address: %v", cause).
			Next("Give one such as https://s3.eu-west-1.amazonaws.com/BUCKET or https://ACCOUNT.eu.r2.cloudflarestorage.com/BUCKET/PREFIX, and ?region=NAME if the server needs it.")
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.User != nil { // the error would show a secret
		return nil, invalid("it must be an http or https URL with no user or password")
	}
	u.Host = strings.ToLower(u.Host)
	b, query := &Bucket{}, u.Query()
	b.name, b.prefix, _ = strings.Cut(strings.Trim(u.Path, "/")+"/", "/")
	b.zone = cmp.Or(query.Get("region"), s3utils.GetRegionFromURL(*u), "us-east-1")
	if r2Host.MatchString(u.Hostname()) {
		b.zone = "auto"
	}
	instanceRole := query.Get("role") == "instance"
	if query.Del("region"); instanceRole {
		query.Del("role")
	}
	if len(query) > 0 {
		return nil, invalid("its only parameters are region and role=instance")
	}
	if err := s3utils.CheckValidBucketName(b.name); err != nil {
		return nil, invalid(err)
	}
	keys, err := findCredentials(instanceRole)
	if err != nil {
		return nil, err
	}
	b.client, err = minio.New(u.Host, &minio.Options{
		Creds: keys, Secure: u.Scheme == "https", Region: b.zone, Transport: transport, MaxRetries: 5,
	})
	if err != nil {
		return nil, invalid(err)
	}
	return b, nil
}

// Contradicts reports whether the bucket's own address shows that it is not kept in the region.
func (b *Bucket) Contradicts(region string) bool {
	endpoint := b.client.EndpointURL()
	if r2 := r2Host.FindStringSubmatch(endpoint.Hostname()); r2 != nil { // only a jurisdiction is a promise; a location hint is not
		return r2[1] != region
	}
	london, zurich := "eu-west-2", "eu-central-2"
	return region == "eu" && s3utils.IsAmazonEndpoint(*endpoint) && (!strings.HasPrefix(b.zone, "eu") || b.zone == london || b.zone == zurich)
}

// Check tries every operation that a Locker uses, so that a wrong key or bucket is found before any session starts.
func (b *Bucket) Check(ctx context.Context) error {
	probe := "_probe/" + store.NewID("p") // no tenant's name starts so
	err := b.put(ctx, probe, []byte("probe"))
	if err == nil {
		_, err = b.get(ctx, probe)
		err = cmp.Or(b.remove(ctx, probe), err)
	}
	if err != nil {
		return fault.New(fault.Unavailable, "cannot use the bucket %s: %v", b.name, err).
			Next("Make the bucket, and give its keys the right to put, get, list and delete objects.")
	}
	return nil
}

func (b *Bucket) put(ctx context.Context, name string, sealed []byte) error {
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	// One plain request, with no chunked signature: not every server takes those.
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, bytes.NewReader(sealed), int64(len(sealed)),
		minio.PutObjectOptions{DisableMultipart: true, DisableContentSha256: true, SendContentMd5: true})
	return err
}

func (b *Bucket) get(ctx context.Context, name string) (sealed []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	object, err := b.client.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if err == nil {
		defer func() { _ = object.Close() }()
		sealed, err = io.ReadAll(object)
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	}
	return sealed, err
}

func (b *Bucket) remove(ctx context.Context, prefix string) error {
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	var found []minio.ObjectInfo
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix, Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		found = append(found, object)
	}
	results, err := b.client.RemoveObjectsWithIter(ctx, b.name, slices.Values(found), minio.RemoveObjectsOptions{})
	if err != nil {
		return err
	}
	for result := range results {
		err = cmp.Or(err, result.Err)
	}
	return errors.Join(err, ctx.Err())
}
