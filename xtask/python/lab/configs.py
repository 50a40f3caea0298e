"""What the devices print as their configuration. Every secret in it contains `FAKE`."""

IOS_CONFIG = """\
hostname {name}
enable secret 9 $9$FAKE-enable-secret
username admin privilege 15 secret 5 $1$FAKE$user-secret
username backup password 7 FAKE-user-password
key chain CORE
 key 1
  key-string 7 FAKE-key-string
crypto isakmp key FAKE-isakmp-key address 192.0.2.9
crypto ikev2 keyring BRANCH
 peer ANY
  pre-shared-key local FAKE-ikev2-key
interface GigabitEthernet0/1
 ip address 192.0.2.1 255.255.255.0
 ip ospf authentication-key 7 FAKE-ospf-key
 ip ospf message-digest-key 1 md5 7 FAKE-ospf-md5
 standby 1 authentication md5 key-string FAKE-hsrp-key
router bgp 64500
 neighbor 192.0.2.2 password 7 FAKE-bgp-password
snmp-server community FAKE-community RO
snmp-server host 192.0.2.20 version 2c FAKE-trap-community
tacacs-server key 7 FAKE-tacacs-global
tacacs server AAA
 key 7 FAKE-tacacs-server
radius-server host 192.0.2.30 key 7 FAKE-radius-host
ntp authentication-key 1 md5 FAKE-ntp-key 7
line vty 0 4
 password FAKE-vty-password
end"""

EOS_CONFIG = """\
hostname {name}
aaa root secret sha512 $6$FAKE$root-secret
enable password sha512 $6$FAKE$enable-secret
username admin privilege 15 role network-admin secret sha512 $6$FAKE$user-secret
snmp-server community FAKE-community ro
tacacs-server host 192.0.2.30 key 7 FAKE-tacacs-host
interface Ethernet1
   ip address 192.0.2.2/24
   isis authentication key 7 FAKE-isis-key
router bgp 64501
   neighbor 192.0.2.1 password 7 FAKE-bgp-password
end"""

JUNOS_CONFIG = """\
system {
    host-name {name};
    root-authentication {
        encrypted-password "$6$FAKE$root-secret"; ## SECRET-DATA
    }
    tacplus-server {
        192.0.2.30 secret "$9$FAKE-tacacs"; ## SECRET-DATA
    }
}
snmp {
    community FAKE-community;
}
security {
    ike {
        policy BRANCH {
            pre-shared-key ascii-text "$9$FAKE-ike-key"; ## SECRET-DATA
        }
    }
}
protocols {
    bgp {
        authentication-key "$9$FAKE-bgp-key"; ## SECRET-DATA
    }
}"""

CONFIGS = {"cisco_ios": IOS_CONFIG, "arista_eos": EOS_CONFIG, "juniper_junos": JUNOS_CONFIG}
