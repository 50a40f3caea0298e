CREATE TABLE tokens (
    digest TEXT NOT NULL,
    realm TEXT NOT NULL,
    username TEXT NOT NULL,
    created_ms BIGINT NOT NULL,
    expires_ms BIGINT,
    PRIMARY KEY (digest, realm)
);
