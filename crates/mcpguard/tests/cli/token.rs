use crate::user::{User, assert_says};

#[test]
fn a_token_is_shown_once_and_stored_by_its_digest() {
    let user = User::new();
    let token = user.run(&["token", "create", "alice"]).exits(0).stdout;
    let secret = token.trim_end().strip_prefix("mcpguard_").unwrap();
    assert_eq!(secret.len(), 64);

    let list = user.run(&["token", "list"]).exits(0).stdout;
    assert_says(&list, &["alice", "created", "expires never"]);
    assert!(!list.contains(secret));
    for file in std::fs::read_dir(user.path("state")).unwrap() {
        let content = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&content).contains(secret));
    }
}

#[test]
fn tokens_are_deleted_by_fingerprint_or_by_user() {
    let user = User::new();
    for name in ["alice", "bob", "bob"] {
        user.run(&["token", "create", name, "--expire", "3600"])
            .exits(0);
    }
    let list = user.run(&["token", "list"]).stdout;
    assert!(!list.contains("never"));
    let alices = list.lines().find(|line| line.contains("alice")).unwrap();
    let (fingerprint, _) = alices.split_once(' ').unwrap();

    for (which, status, said) in [
        (fingerprint, 0, "deleted 1\n"),
        ("bob", 0, "deleted 2\n"),
        ("bob", 1, "deleted 0\n"),
    ] {
        let run = user.run(&["token", "delete", which]).exits(status);
        assert_eq!(run.stdout, said);
    }
    assert_eq!(user.run(&["token", "list"]).exits(0).stdout, "");
}
