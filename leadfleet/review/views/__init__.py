"""The page's routes. A GET changes nothing."""

from leadfleet.review.views import companies, crm, downloads, edits, new_run, refining, runs, table

ROUTERS = [
    module.router for module in (runs, new_run, table, companies, edits, refining, crm, downloads)
]
ROUTERS.append(crm.pushes_router)
