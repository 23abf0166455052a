SUMMARY = "A recipe of your own, carried as it is"
LICENSE = "CLOSED"

ALLOW_EMPTY:${PN} = "1"
