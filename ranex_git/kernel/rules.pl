% The logic of the gate. Nothing else decides an outcome or a cause.
%
% Each `%!` line says what a predicate means. One with no clauses is a fact, supplied from the
% policy, the subject and the admitted records. No rule is recursive.
% count(X, Goal, N) holds when Goal has N distinct solutions for X.

% ---- The outcome ---------------------------------------------------------------------------

%! gate(G): gate G applies
%! basis(B): the rules in force are those of the B
%! outcome(O): the outcome is O
outcome(pass) :- passes.
outcome(fail) :- fails.
outcome(not_proven) :- \+ passes, \+ fails.

%! passes: every requirement is proven
passes :- gate(_), forall(needed(Kind, Name), met(Kind, Name)).

%! fails: something was observed failing
fails :- blocked(Name), failing(Name).

%! blocked(N): N blocks the change
blocked(Name) :- needed(Kind, Name), \+ met(Kind, Name).

%! claim(C, D): claim C is required, with definition D
%! protected(G, X): the change touches X, which G protects
%! rewrite(How): the update is a How of a gated ref
%! candidate_policy(State): the candidate's policy is State
%! unknown(R): R is of a kind that this version cannot read
%! needed(Kind, N): the Kind N must be met
needed(claim, C) :- claim(C, _).
needed(duty, review) :- in_review(_).
needed(duty, scope) :- in_review(_), submitted(I), scope(I, _).
needed(duty, protect) :- protected(_, _), \+ basis(bootstrap), \+ basis(recovery).
needed(duty, history) :- rewrite(_).
needed(duty, policy) :- candidate_policy(_).
needed(duty, unclassified) :- unknown(_).

%! met(Kind, N): the Kind N is met
met(claim, C) :-
    complete_run(C, _),
    forall(result(R, C, failed), excused(R)),
    forall(unlisted(C, List), excused(List)).
met(duty, review) :- \+ failing(review), submitted(_), forall(asked(G, I), agreed(G, I)).
met(duty, scope) :- \+ failing(scope).
met(duty, protect) :- \+ failing(protect), forall(protected(G, X), guarded(G, X)).
met(duty, history) :- excused(update).
met(duty, policy) :- candidate_policy(valid).
met(duty, unclassified) :- forall(unknown(R), excused(R)).

% ---- Claims --------------------------------------------------------------------------------

%! run(R, C, D, Result): R Result for C, with definition D
%! signer(R, P): R is signed by P
%! lacks(R, Tests): R skipped or lost Tests
%! unlisted(C, List): C lacks List, the tests that ran on the base
%! result(R, C, Result): R Result for C as it is now defined
result(R, C, Result) :- claim(C, Definition), run(R, C, Definition, Result).

%! complete_run(C, R): R passed C with every test
complete_run(C, R) :- result(R, C, passed), signer(R, _), forall(lacks(R, Tests), excused(Tests)).

%! failure(C, R): R failed C and is not excused
failure(C, R) :- result(R, C, failed), \+ excused(R).

% ---- Excuses -------------------------------------------------------------------------------

%! excuses(E, X): E sets aside X
%! owner(P): P is an owner
%! saw(V, E): V was made in sight of E
%! excused(X): X is excused
excused(X) :- excuses(E, X), signer(E, P), owner(P), stands(E).

%! stands(E): E needs no approval, or has one
stands(E) :- \+ own_excuse(E).
stands(E) :- saw(V, E), approval(V, I), submitted(I), signer(V, P), judge(_, P).

%! own_excuse(E): E is the submitter's own, under review
own_excuse(E) :- in_review(_), signer(E, P), submitter(P).

% ---- Submissions and reviews ---------------------------------------------------------------

%! review_rule(G, N): gate G asks for N approvals
%! landed: the commit is already on the policy branch
%! in_review(G): gate G asks for a judgment of this change
in_review(G) :- review_rule(G, _), \+ landed, \+ basis(recovery).

%! subject(T, B, Ref): the subject is tree T on base tree B, bound for Ref
%! change(D): judgments carry to any base where the change is D
%! binds(R, T, B, Ref, D): R is about tree T on base tree B, bound for Ref, as change D
%! current(R): R is about this change
current(R) :- subject(Tree, Base, Ref), binds(R, Tree, Base, Ref, _).
current(R) :- subject(_, _, Ref), change(Change), binds(R, _, _, Ref, Change).

%! concerns(R): R is about this tree and target
concerns(R) :- subject(Tree, _, Ref), binds(R, Tree, _, Ref, _).
concerns(R) :- current(R).

%! submission(S, I): S submits with intent I
%! review(V, I): V judges against intent I
%! replaces(New, Old): New names Old as replaced
%! replaced(R): R was replaced
replaced(S) :- submission(S, _), replaces(New, S), submission(New, _), current(New).
replaced(V) :- signer(V, P), replaces(New, V), signer(New, P), review(New, _), concerns(New).

%! submitted(I): the change is submitted with intent I
submitted(I) :- submission(S, I), current(S), \+ replaced(S).

%! asked(G, I): gate G is asked to accept the change with intent I
asked(G, I) :- in_review(G), submitted(I).

%! agreed(G, I): gate G has its approvals for intent I
agreed(G, I) :- accepted(G, I), review_rule(G, N), count(P, approver(G, I, P), M), M >= N.

%! judge(G, P): P may review for gate G
%! needs_intent(G): gate G requires an intent
%! accepts(A, I): A accepts intent I
%! accepted(G, I): intent I is acceptable to gate G
accepted(G, none) :- \+ needs_intent(G).
accepted(G, I) :- accepts(A, I), signer(A, P), judge(G, P).

%! approver(G, I, P): P approves for gate G, with intent I
approver(G, I, P) :- judge(G, P), signer(V, P), approval(V, I).

%! coverage(V, Left, Skipped): V leaves Left changed paths unchecked and lists Skipped as not checked
%! approval(V, I): V is a valid approval with intent I
approval(V, I) :- favours(V, I), \+ void(V), coverage(V, 0, 0), \+ unmet(V, _).

%! favours(V, I): V stands in favour of this change, with intent I
favours(V, I) :- review(V, I), current(V), \+ replaced(V), \+ objects(V).

%! criterion(I, K): intent I has criterion K
%! grade(V, K, Result, Found, Lost): V grades K Result; Found citations resolve and Lost do not
%! unmet(V, K): V does not establish criterion K
unmet(V, K) :- review(V, I), criterion(I, K), \+ supported(V, K).

%! supported(V, K): V passes criterion K with evidence
supported(V, K) :- grade(V, K, pass, Found, 0), Found > 0.

%! rejects(V): V rejects the change as a whole
%! objects(V): V finds fault
objects(V) :- rejects(V).
objects(V) :- grade(V, _, fail, _, _).

%! veto(V, P): V is a standing rejection by P
veto(V, P) :- objects(V), concerns(V), \+ replaced(V), signer(V, P).

%! guardian(G, X, P): P may sign for X under G
%! guarded(G, X): the change to X has the signature that G asks for
guarded(G, X) :- guardian(G, X, P), signer(S, P), submission(S, _), current(S).
guarded(G, X) :- guardian(G, X, P), signer(V, P), approval(V, _).

% ---- Nobody approves their own work --------------------------------------------------------

%! author(P): P wrote or co-wrote a commit of the change
%! submitter(P): P submitted the change
submitter(P) :- submission(S, _), signer(S, P).

%! insider(P): the change is P's own
insider(P) :- submitter(P).
insider(P) :- author(P).

%! context(R, X): R was made in context X
%! void(V): V is a self-approval
void(V) :- signer(V, P), insider(P).
void(V) :- context(V, X), context(S, X), submission(S, _).
void(V) :- signer(V, P), signer(R, P), result(R, C, passed), \+ independent(V, C).

%! independent(V, C): C has a pass from someone other than the signer of V
independent(V, C) :-
    signer(V, P), result(R, C, passed), signer(R, Q), P \== Q,
    forall(lacks(R, Tests), waived(V, Tests)).

%! waived(V, Tests): an owner excused Tests, as far as V is concerned
waived(_, Tests) :- excuses(E, Tests), \+ own_excuse(E).
waived(V, Tests) :- excuses(E, Tests), saw(V, E).

%! refused_approval(P): P signed an approval but may not review
%! self_approval: someone approved their own work
self_approval :- favours(V, _), void(V).
self_approval :- refused_approval(P), insider(P).

%! judged: a judgment took part in the outcome
judged :- in_review(_), met(duty, review).
judged :- failing(review).

% ---- One cause for each thing that blocks --------------------------------------------------

%! scope(I, N): N changed paths are outside the scope of intent I
%! failing(N): N was observed failing
failing(C) :- failure(C, _).
failing(C) :- result(_, C, passed), \+ complete_run(C, _).
failing(review) :- in_review(G), veto(_, P), judge(G, P).
failing(scope) :- submitted(I), scope(I, Outside), Outside > 0.
failing(protect) :- veto(_, P), guardian(_, _, P).
failing(history).
failing(policy).

%! disputed(C): C both passed and failed
disputed(C) :- failure(C, _), result(_, C, passed).

%! rejected(N): admission rejected a record that names N
%! turned_away(N): a record for N was rejected
turned_away(N) :- rejected(N).
turned_away(protect) :- rejected(review).

%! waiting(N): N waits for evidence
waiting(N) :- blocked(N), \+ failing(N), N \== unclassified.

%! elsewhere(N): N has a record for this tree, but on other terms
elsewhere(C) :- run(_, C, _, _), \+ result(_, C, _).
elsewhere(review) :- review(_, _), \+ answered.
elsewhere(review) :- submission(_, _), \+ submitted(_).
elsewhere(protect) :- guardian(_, _, P), signer(R, P), binds(R, _, _, _, _), \+ current(R).

%! answered: a review is about this change as it is submitted
answered :- favours(_, I), submitted(I).
answered :- favours(_, _), \+ submitted(_).

%! earlier(N, T): N has a record for the earlier tree T
%! nameless(N): admission rejected N lines that name no claim
%! cause(N, Why): N blocks, with cause Why
cause(C, contradicted) :- disputed(C).
cause(N, failed) :- blocked(N), failing(N), \+ disputed(N).
cause(N, refused) :- waiting(N), turned_away(N).
cause(N, mismatched) :- waiting(N), \+ turned_away(N), elsewhere(N).
cause(N, stale) :- waiting(N), \+ turned_away(N), \+ elsewhere(N), earlier(N, _).
cause(N, absent) :- waiting(N), \+ turned_away(N), \+ elsewhere(N), \+ earlier(N, _).
cause(unclassified, unclassified) :- blocked(unclassified).
cause('', unattributable) :- nameless(_), blocked(_).
