"""The page's routes. A GET changes nothing."""

from leadfleet.web.views import (
    company_views,
    crm_views,
    downloads,
    edit_views,
    icp_views,
    new_run,
    run_views,
    table_views,
)

ROUTERS = [
    module.router
    for module in (
        run_views,
        new_run,
        table_views,
        company_views,
        edit_views,
        icp_views,
        crm_views,
        downloads,
    )
]
ROUTERS.append(crm_views.pushes_router)
