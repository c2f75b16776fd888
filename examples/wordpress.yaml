# WordPress: publish a post, or undo that. Set the origin, then:
#   export WORDPRESS_PASSWORD=… WORDPRESS_DB=mysql://reader:…@db.example.com/wordpress?tls=true
#   interlock run wordpress publish_post --policy wordpress.yaml --id N-1 --param title=Closed --param html='Back on Monday.'
#   interlock run wordpress trash_post --policy wordpress.yaml --id N-1
# The site has pretty permalinks. The account uses the code editor, which sends text as it is typed,
# and has the welcome guide and the pre-publish checklist off.
version: 1
targets:
  wordpress:
    origins: [http://127.0.0.1:8080]
    level: 2
    account: admin
    admission:
      owner: Newsroom
      technical_owner: Platform team
      missing_api: The host has switched application passwords off.
      why_not_simpler: Posting by mail loses the markup.
      drift_cost: About an hour for each upgrade.
      retire_when: The host allows application passwords.
      retirement_owner: Platform team
    login:
      request: POST /wp-login.php
      steps:
        - {kind: navigate, url: "/wp-login.php?redirect_to=/wp-admin/edit.php"}
        - {kind: fill, role: textbox, name: Username or Email Address, text: admin}
        - {kind: fill, role: textbox, name: Password, secret: "env:WORDPRESS_PASSWORD", field: pwd}
        - {kind: click, role: button, name: Log In}
      expect: [{text: "Howdy, admin"}]
    requests:
      # After an autosave the editor would leave the title out of the write, unseen by the approver.
      - {match: POST /wp-json/wp/v2/posts/*/autosaves, then: drop}
      # The editor's preferences, heartbeats and self-tests.
      - {match: POST /wp-json/wp/v2/users/me, then: drop}
      - {match: POST /wp-admin/admin-ajax.php, then: drop}
      - {match: GET /wp-admin/admin-ajax.php, then: drop}
    operations:
      publish_post:
        description: Publish a new post
        params:
          title: {type: string, minLength: 1}
          html: {type: string, minLength: 1}
        request: PUT /wp-json/wp/v2/posts/*
        fields:
          header:X-HTTP-Method-Override: {value: PUT}
          title: {param: title}
          content: {param: html}
          status: {value: publish}
          _locale: {value: user}
          id: volatile # of the empty draft that opening the editor makes
        steps:
          - {kind: navigate, url: /wp-admin/post-new.php}
          - {kind: fill, role: textbox, name: Add title, text: "{title}"}
          - {kind: fill, role: textbox, name: Type text or HTML, text: "{html}"}
          - {kind: click, role: button, name: Publish}
        readback:
          sql:
            database: env:WORDPRESS_DB
            query: SELECT ID AS id, post_content FROM wp_posts WHERE post_type = 'post' AND post_status = 'publish' AND post_title = {title}
          require: size(before) == 0
          expect: size(added) == 1 && added[0].post_content == params.html
        reversible: true
        compensate: {operation: trash_post, params: {post: "added[0].id"}}

      trash_post:
        description: Move a post to the trash
        params:
          post: {type: integer, minimum: 1}
        request: DELETE /wp-json/wp/v2/posts/{post}
        fields:
          header:X-HTTP-Method-Override: {value: DELETE}
          _locale: {value: user}
        steps:
          - {kind: navigate, url: "/wp-admin/post.php?post={post}&action=edit"}
          - {kind: click, role: button, name: Move to trash}
        readback:
          sql:
            database: env:WORDPRESS_DB
            query: SELECT ID AS id, post_status FROM wp_posts WHERE ID = {post}
          expect: size(changed) == 1 && changed[0].post_status == "trash"
