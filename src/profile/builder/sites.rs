//! Collecting lines and addresses, for the functions that [`super::Detail::sites`] picks.

use foldhash::HashMap;

use super::Builder;
use crate::profile::{ContextId, Function, FunctionId, Reentry, Site};

#[derive(Debug, Clone, Default)]
pub(super) struct Sites {
    /// By function, as far as any was asked about.
    wanted: Vec<bool>,
    interned: HashMap<(FunctionId, Site), FunctionId>,
}

impl Builder {
    #[inline]
    pub fn collects_sites(&self) -> bool {
        self.detail.sites.is_some()
    }

    #[inline]
    pub fn wants_sites(&mut self, function: FunctionId) -> bool {
        let Some(filter) = &self.detail.sites else { return false };
        let wanted = &mut self.sites.wanted;
        while wanted.len() <= function.index() {
            wanted.push(filter.wants(&self.functions[wanted.len()]));
        }
        wanted[function]
    }

    /// Whether `context`, which may be the outside, is of a function whose sites are wanted.
    #[inline]
    pub fn wants_sites_in(&mut self, context: ContextId) -> bool {
        self.collects_sites()
            && context != ContextId::OUTSIDE
            && self.wants_sites(self.entries[context].function)
    }

    /// Interns a site of `owner`.
    pub fn site(&mut self, owner: FunctionId, site: Site) -> FunctionId {
        let functions = &mut self.functions;
        *self.sites.interned.entry((owner, site)).or_insert_with_key(|(_, site)| {
            let function = Function { site: Some(site.clone().into()), ..functions[owner.index()].clone() };
            FunctionId::new(functions.insert_full(function).0)
        })
    }

    /// Gives each site the build id of its module, once all have been read.
    pub fn set_build_ids(&mut self, of_module: impl Fn(&str) -> Option<String>) {
        let with_id = |mut function: Function| {
            if let Some((site, module)) = function.site.as_mut().zip(function.module.as_deref()) {
                site.build_id = of_module(module);
            }
            function
        };
        self.functions = std::mem::take(&mut self.functions).into_iter().map(with_id).collect();
    }

    /// The context that takes the self cost and the callees of `context`: that of the site, if it
    /// is wanted and known, and otherwise `context` itself.
    #[inline]
    pub fn enter_site(&mut self, context: ContextId, site: impl FnOnce() -> Option<Site>) -> ContextId {
        if self.wants_sites_in(context) { self.enter_wanted_site(context, site()) } else { context }
    }

    #[cold]
    fn enter_wanted_site(&mut self, context: ContextId, site: Option<Site>) -> ContextId {
        let Some(site) = site else { return context };
        let site = self.site(self.entries[context].function, site);
        let inner = self.child(context, site);
        if self.entries[context].reentry == Reentry::Never {
            self.mark_outermost(inner);
        }
        inner
    }
}
