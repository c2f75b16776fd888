#!/usr/bin/env bash
# Apache as an intranet's front door to $APP_BEHIND, for the account CORP\robot. It needs seven ports, and logs each request in access.log.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() { apt_install apache2-bin libapache2-mod-auth-gssapi gss-ntlmssp openssl; }

# issue NAME EXTENSION
issue() {
  openssl req -x509 -newkey rsa:2048 -noenc -keyout "$1.key" -out "$1.pem" -subj "/CN=$1" -CA ca.pem -CAkey ca.key \
    -addext basicConstraints=CA:FALSE -addext "$2"
}

serve_app() {
  local digest=$1 ntlm negotiate kerberos certificate renegotiation weak module port
  read -r ntlm negotiate kerberos certificate renegotiation weak <<<"$APP_PORTS"
  openssl req -x509 -newkey rsa:2048 -noenc -keyout ca.key -out ca.pem -subj /CN=ca
  issue server subjectAltName=IP:127.0.0.1
  issue robot extendedKeyUsage=clientAuth
  openssl pkcs12 -export -in robot.pem -inkey robot.key -passout env:APP_PASSWORD -out robot.p12
  echo "robot:corp:$(printf 'robot:corp:%s' "$APP_PASSWORD" | md5sum | cut -d' ' -f1)" >digest.users
  echo "CORP:robot:$APP_PASSWORD" >ntlm.users
  {
    for module in mpm_prefork alias authn_core authn_file authz_core authz_user auth_digest auth_gssapi headers proxy proxy_http ssl; do
      echo "LoadModule ${module}_module /usr/lib/apache2/modules/mod_$module.so"
    done
    for port in $digest $APP_PORTS; do echo "Listen 127.0.0.1:$port"; done
  } >apache.conf
  local gssapi=$'AuthType GSSAPI\nAuthName corp\nGssapiConnectionBound On\nRequire valid-user'
  cat >>apache.conf <<CONF
ServerName 127.0.0.1
PidFile apache.pid
DefaultRuntimeDir .
ErrorLog /dev/stderr
StartServers 12
CustomLog access.log "%m %U %>s %u%{SSL_CLIENT_S_DN_CN}x"
ProxyPass / $APP_BEHIND/
ProxyPassReverse / $APP_BEHIND/
SSLCertificateFile server.pem
SSLCertificateKeyFile server.key
SSLCACertificateFile ca.pem
<VirtualHost *:$digest>
  <Location />
    AuthType Digest
    AuthName corp
    AuthUserFile digest.users
    AuthDigestNonceLifetime 1
    Require valid-user
  </Location>
</VirtualHost>
<VirtualHost *:$ntlm>
  <Location />
    $gssapi
    GssapiAllowedMech ntlmssp
  </Location>
</VirtualHost>
<VirtualHost *:$negotiate>
  <Location />
    $gssapi
    GssapiAllowedMech ntlmssp
    Header always edit WWW-Authenticate ^NTLM$ Negotiate
  </Location>
</VirtualHost>
<VirtualHost *:$kerberos>
  <Location />
    ProxyPass !
    # How a server that has only Kerberos answers NTLM.
    Redirect 401
    Header always set WWW-Authenticate Negotiate
  </Location>
</VirtualHost>
<VirtualHost *:$certificate>
  SSLEngine on
  SSLVerifyClient require
</VirtualHost>
<VirtualHost *:$renegotiation>
  SSLEngine on
  SSLProtocol TLSv1.2
  <Location />
    SSLVerifyClient require
  </Location>
</VirtualHost>
<VirtualHost *:$weak>
  SSLEngine on
  SSLProtocol TLSv1
  SSLCipherSuite DEFAULT@SECLEVEL=0
</VirtualHost>
CONF
  # As root, Apache would change to a user who cannot read this folder.
  NTLM_USER_FILE=$PWD/ntlm.users exec unshare --map-user=1 --map-group=1 /usr/sbin/apache2 -d "$PWD" -f apache.conf -DFOREGROUND
}

main "$@"
